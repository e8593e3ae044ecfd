// Draws the view that the data names, links its sections, and keeps the theme.

const VIEWS = { plan: planView, sweep: sweepView, forecast: forecastView, ranking: rankingView };

function keepTheme() {
  const system = matchMedia("(prefers-color-scheme: dark)");
  const button = document.getElementById("theme");
  let isDark = system.matches;
  const paint = (dark) => {
    document.documentElement.dataset.theme = dark ? "dark" : "light";
    button.setAttribute("aria-pressed", dark);
    redrawCharts();
  };
  button.hidden = false;
  button.addEventListener("click", () => paint((isDark = !isDark)));
  system.addEventListener("change", () => paint((isDark = system.matches)));
  addEventListener("beforeprint", () => paint(false));
  addEventListener("afterprint", () => paint(isDark));
  paint(isDark);
}

function drawPage() {
  const data = JSON.parse(document.getElementById("data").textContent);
  Chart.defaults.font.family = getComputedStyle(document.body).fontFamily;
  fill(document.querySelector("main"), {}, VIEWS[data.view](data));
  const links = [...document.querySelectorAll("section")].map(({ id, dataset }) =>
    element("a", { href: `#${id}` }, dataset.name),
  );
  if (links.length > 1) document.querySelector("nav").append(...links);
  keepTheme();
}

drawPage();
