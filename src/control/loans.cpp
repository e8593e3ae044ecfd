#include "control/loans.h"

#include "control/loan_note.h"
#include "control/view.h"
#include "rules/requests.h"

namespace plimsoll {
namespace {

struct Ledger {
  struct Loan {
    std::string lender;
    std::string container;
    Millicores left;  // to the lender
    Millicores lent;
  };

  std::vector<Loan> loans;
  Millicores unborrowed;  // lent, less what borrowers hold
};

// With any growth that is on its way.
Pod as_promised(const Context& context, const Object& object) {
  Pod pod = pod_of(object);
  const auto resize = context.intentions.resizing.find(object.key);
  if (resize != context.intentions.resizing.end()) count_resize(pod, resize->second);
  return pod;
}

Millicores unrequested_cpu(const Context& context, const std::string& name) {
  const Node* node = context.store.get<Node>(key_of("Node", name));
  Millicores room = node == nullptr ? Millicores{} : node->allocatable.cpu;
  for (const Object* object : context.store.pods_on(name)) {
    const Pod pod = as_promised(context, *object);
    room -= effective_request(*pod.spec, pod.resize_infeasible).cpu;
  }
  return room;
}

// By node, for pods on their way to it. One that could have preempted takes even the room that is owed.
std::map<std::string, Millicores> cpu_of_arrivals(const Context& context) {
  std::map<std::string, Millicores> cpu;
  const auto count = [&](const std::string& key, const std::string& node) {
    const Object* pod = node.empty() ? nullptr : context.store.find(key);
    if (pod != nullptr && pod_of(*pod).pending()) cpu[node] += effective_request(*pod_of(*pod).spec).cpu;
  };
  for (const auto& [key, node] : context.intentions.nominated) count(key, node);
  for (const auto& [key, assumption] : context.intentions.assumed) count(key, assumption.node);
  return cpu;
}

void enter_loans(const Context& context, const Object& object, Ledger& ledger) {
  const Requests now = requests_of(*as_promised(context, object).spec);
  for (const ContainerRequests& first :
       loan_baseline(object, context.options.scheduler_name).value_or(Requests{})) {
    const auto own = std::ranges::find(now, first.container, &ContainerRequests::container);
    if (own == now.end()) continue;
    const Millicores left = own->cpu.value_or(Millicores{});
    const Millicores lent = first.cpu.value_or(left) - left;
    ledger.unborrowed += lent;
    if (lent > Millicores{}) ledger.loans.push_back({object.key, first.container, left, lent});
  }
}

}  // namespace

bool deals_in_loans(const Context& context, const Object& pod) {
  return context.options.follows_latency && pod.meta.notes.contains(kLoanBaselineNote);
}

std::map<std::string, Requests> owed_to_lenders(const Context& context,
                                                const std::optional<Neighbourhood>& part) {
  if (!context.options.follows_latency || context.options.undo) return {};
  std::map<std::string, Ledger> ledgers;  // by node
  for (const Object* object : part ? part->pods : context.store.of_kind("Pod")) {
    const Pod& pod = pod_of(*object);
    if (!pod.pending() && !pod.terminating && deals_in_loans(context, *object))
      enter_loans(context, *object, ledgers[pod.node_name]);
  }
  if (ledgers.empty()) return {};
  std::map<std::string, Millicores> arriving = cpu_of_arrivals(context);
  std::map<std::string, Requests> owed;
  for (const auto& [node, ledger] : ledgers) {
    if (ledger.unborrowed <= Millicores{}) continue;
    Millicores room = std::min(ledger.unborrowed, unrequested_cpu(context, node) - arriving[node]);
    for (const Ledger::Loan& loan : ledger.loans) {
      if (room <= Millicores{}) break;
      owed[loan.lender].push_back(
          {.container = loan.container, .cpu = loan.left + std::min(loan.lent, room)});
      room -= loan.lent;
    }
  }
  return owed;
}

}  // namespace plimsoll
