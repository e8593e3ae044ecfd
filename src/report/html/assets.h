// The files of the page, as the build embedded them. They cost no memory until they are read.
#pragma once

namespace plimsoll {

struct HtmlAssets {
  const char* frame;
  const char* style;
  const char* chart_library;
  const char* script;
};

[[nodiscard]] HtmlAssets html_assets();

}  // namespace plimsoll
