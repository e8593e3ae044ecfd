#include "report/survival_report.h"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "model/survival_findings.h"
#include "report/wording.h"

namespace plimsoll {
namespace {

const char* word_for(Survive loss) { return loss == Survive::zone ? "zone" : "node"; }

std::string what_is_lost(const Shortfall& worst) {
  if (worst.lost == Survive::node) return worst.name;
  return worst.name.empty() ? "the nodes that have no zone" : "zone " + worst.name;
}

std::string shortfall_text(const Report& report, const SurvivalFindings& findings, const Shortfall& worst) {
  const std::string stranded = fmt::format("{} strands {}", what_is_lost(worst), counted(worst.pods, "pod"));
  if (report.options.survive == Survive::nothing) {
    const bool frees = !report.assessment.plan.freed_nodes.empty();
    return fmt::format("No room to lose a node: {}. {}", stranded,
                       frees ? "Pass --survive node." : "--survive node says why.");
  }
  return fmt::format(
      "NO room to lose a {}, and no node that could help is freed. Losing {} (cpu {}, memory {}), such as "
      "{}: "
      "{}. Try --add-nodes.",
      word_for(findings.loss), stranded, roughly(worst.cpu), roughly(worst.memory),
      report.snapshot.pods[worst.example].key(), worst.reason);
}

std::string text_of(const Report& report, const PodsApart& group) {
  return fmt::format("{}{}: {}", group.pods > 1 ? counted(group.pods, "pod") + ", such as " : "",
                     report.snapshot.pods[group.example].key(), group.reason);
}

std::string room_text(const Report& report, const SurvivalFindings& findings) {
  if (findings.worst) return shortfall_text(report, findings, *findings.worst);
  if (!findings.has_room()) {
    return fmt::format("Room to lose any of the {} fullest nodes. --survive node checks all {}.",
                       number(findings.tried), number(findings.losses));
  }
  std::string room = fmt::format("Room to lose any one {}", word_for(findings.loss));
  if (findings.tied.pods > 0) room += ", but not for " + text_of(report, findings.tied);
  if (findings.unverified.pods == 0) return room;
  return fmt::format("{}{} not verified for {}", room, findings.tied.pods > 0 ? "; and" : ", but",
                     text_of(report, findings.unverified));
}

Document document_of(const Report& report, const PodsApart& group) {
  if (group.pods == 0) return nullptr;
  return {{"pods", group.pods}, {"pod", report.snapshot.pods[group.example].key()}, {"reason", group.reason}};
}

}  // namespace

void add_survival_rows(Page& page, const Report& report) {
  const SurvivalFindings* findings = report.assessment.survival.get();
  if (findings == nullptr) return;
  page.row("Failure", room_text(report, *findings));
  if (!findings->kept.empty()) {
    page.row("Kept", with_names(counted(findings->kept.size(), "node") + " for --survive",
                                report.names_of(findings->kept)));
  }
}

void add_survival_key(Document& document, const Report& report) {
  const SurvivalFindings* findings = report.assessment.survival.get();
  if (findings == nullptr) return;
  Document worst;
  if (const auto& shortfall = findings->worst) {
    worst = {{"loss", word_for(shortfall->lost)},
             {"name", shortfall->name},
             {"pods", shortfall->pods},
             {"cpuMillicores", shortfall->cpu.value},
             {"memoryBytes", shortfall->memory.value},
             {"pod", report.snapshot.pods[shortfall->example].key()},
             {"reason", shortfall->reason}};
  }
  document["survival"] = {{"loss", word_for(findings->loss)},
                          {"asked", report.options.survive != Survive::nothing},
                          {"survives", findings->survives()},
                          {"hasRoom", findings->has_room()},
                          {"losses", findings->losses},
                          {"lossesTried", findings->tried},
                          {"lossesShort", findings->short_losses},
                          {"worst", worst},
                          {"tied", document_of(report, findings->tied)},
                          {"unverified", document_of(report, findings->unverified)},
                          {"keptNodes", report.names_of(findings->kept)}};
}

}  // namespace plimsoll
