// Lists one kind, page by page, as it was at one moment. If the pages expire before the last is read, it
// starts again with longer ones.
#pragma once

#include "kube/api_client.h"
#include "kube/kinds.h"

namespace plimsoll {

struct ListOutcome {
  enum class Is : std::uint8_t { listed, absent, forbidden, failed };

  Is is = Is::listed;
  std::string version;  // to watch from
  std::string problem;
};

struct ListSink {
  std::function<void()> begin;  // again, when the list starts over
  std::function<void(Field)> item;
  std::function<void(ListOutcome)> end;
};

class Lister {
 public:
  // `request` gives everything but the path. The references must outlive this.
  Lister(ApiClient& api, const ApiKind& kind, ApiRequest request, ListSink sink)
      : api_(api), kind_(kind), request_(std::move(request)), sink_(std::move(sink)) {}
  Lister(const Lister&) = delete;
  Lister& operator=(const Lister&) = delete;
  ~Lister() { api_.cancel(pending_); }

  // May be called again once the list has ended.
  void start();

 private:
  void ask_for_page(const std::string& token);
  void take_page(const ApiResponse& response);
  void take_failure(const ApiResponse& response, bool is_first_page);

  ApiClient& api_;
  const ApiKind& kind_;
  ApiRequest request_;
  ListSink sink_;
  RequestId pending_{};
  int restarts_ = 0;
  std::size_t read_ = 0;
};

}  // namespace plimsoll
