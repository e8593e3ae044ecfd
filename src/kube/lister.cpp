#include "kube/lister.h"

#include <fmt/core.h>

#include <algorithm>

namespace plimsoll {
namespace {

// Parsing a page takes far more memory than keeping its objects, so pages grow with what has been read.
constexpr std::size_t kShortestPage = 100;
constexpr std::size_t kLongestPage = 500;  // a few megabytes of real pods
constexpr std::size_t kReadForEachInAPage = 4;
constexpr int kMostRestarts = 3;

}  // namespace

void Lister::start() {
  restarts_ = 0;
  read_ = 0;
  ask_for_page("");
}

// No resourceVersion is given, so the answer is never older than a write that an earlier leader made.
void Lister::ask_for_page(const std::string& token) {
  const bool is_first = token.empty();
  if (is_first) sink_.begin();
  const std::size_t limit = restarts_ > 0
                                ? kLongestPage << restarts_
                                : std::clamp(read_ / kReadForEachInAPage, kShortestPage, kLongestPage);
  request_.path = fmt::format("{}limit={}", kind_.query(), limit);
  if (!is_first) request_.path += "&continue=" + url_escaped(token);
  pending_ = api_.send(request_, [this, is_first](const ApiResponse& response) {
    response.ok() ? take_page(response) : take_failure(response, is_first);
  });
}

void Lister::take_page(const ApiResponse& response) {
  JsonParser parser;  // not kept, since it takes several times the size of a page
  const Field page = parser.parse(response.body).value_or(Field());
  std::vector<Field> items;
  std::string token;
  std::string version;
  try {
    // Anything else, such as a proxy's login page, must not pass for an empty list.
    if (page["kind"].text() != fmt::format("{}List", kind_.name)) page.fail("", "");
    items = page["items"].items();
    token = page["metadata"]["continue"].text();
    version = page["metadata"]["resourceVersion"].string();
  } catch (const FieldError&) {
    return sink_.end({.is = ListOutcome::Is::failed, .problem = "the answer is not a Kubernetes list"});
  }
  for (const Field item : items) sink_.item(item);
  read_ += items.size();
  token.empty() ? sink_.end({.version = version}) : ask_for_page(token);
}

void Lister::take_failure(const ApiResponse& response, bool is_first_page) {
  using enum ListOutcome::Is;
  // The token that comes with a 410 would go on from a later moment, and miss what changed in between.
  if (response.status == 410 && !is_first_page && restarts_++ < kMostRestarts) return ask_for_page("");
  if (response.status == 404 && kind_.is_add_on) return sink_.end({.is = absent});
  const ListOutcome outcome{.is = response.status == 403 ? forbidden : failed, .problem = response.message};
  if (outcome.is == failed || !kind_.is_add_on) return sink_.end(outcome);
  // Rights are checked first, so a 403 does not show that the kind exists. Discovery is open to everyone.
  request_.path = kind_.group_path();
  pending_ = api_.send(request_, [this, outcome](const ApiResponse& discovery) {
    sink_.end(discovery.status == 404 ? ListOutcome{.is = absent} : outcome);
  });
}

}  // namespace plimsoll
