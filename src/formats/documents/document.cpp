#include "formats/documents/document.h"

#include <algorithm>

#include "formats/objects/guards.h"

namespace plimsoll {
namespace {

constexpr std::size_t kMostReserved = 1024;  // the items may be of no known kind

// Unknown fields and stray values are ignored, so these would lose objects or their fields without a word.
void refuse_other_spellings(Field document, const ObjectType& type) {
  if (type.api_version.empty() && !type.kind.empty() && document.is_object() && document["api_version"]) {
    document.fail("its keys are in snake_case, as the Python client's to_dict() writes them",
                  "save it with kubectl, or with the client's sanitize_for_serialization()");
  }
  if (!document.is_text()) return;
  if (document.text().starts_with("@{")) refuse_if_cut_off(document);
  if (document.text() == "{") {
    document.fail("this is a dump's lines as a list of texts",
                  "save kubectl's output without ConvertTo-Json");
  }
}

void decode_into(Contents& contents, Field document, const ObjectType& type, SharedParts& shared) {
  refuse_other_spellings(document, type);
  if (auto object = decode_object(document, type, shared, DecodeFor::plan)) {
    contents.objects.push_back(std::move(*object));
    return;
  }
  const Field items = items_of(document);
  // Other files may lie beside the dumps, but this is a Kubernetes object that would go uncounted.
  if (type.kind.empty() && !items && document.is_object() && document["metadata"].is_object()) {
    document.fail("the object has no kind", "keep it in its typed list, or add its apiVersion and kind");
  }
  const ObjectType implied = item_type(type);
  if (const std::string_view kind = known_kind(implied); !kind.empty()) contents.listed_kinds.push_back(kind);
  for (const Field item : items.items()) {
    ObjectType own = type_of(item);
    if (own.kind.empty()) own.kind = implied.kind;
    if (own.api_version.empty() && own.kind == implied.kind) own.api_version = implied.api_version;
    decode_into(contents, item, own, shared);
  }
}

std::string text_if_any(Field field) { return field.is_text() ? field.string() : ""; }

}  // namespace

ObjectType type_of(Field document) {
  if (!document.is_object()) return {};
  return {text_if_any(document["apiVersion"]), text_if_any(document["kind"])};
}

ObjectType item_type(const ObjectType& list) {
  constexpr std::string_view kSuffix = "List";
  if (!list.kind.ends_with(kSuffix)) return {};
  return {list.api_version, list.kind.substr(0, list.kind.size() - kSuffix.size())};
}

Field items_of(Field document) {
  Field items = document.is_object() ? document["items"] : document;
  // Windows PowerShell's ConvertTo-Json may wrap an array like this.
  if (!items && document.is_object() && document["Count"]) items = document["value"];
  return items.is_array() ? items : Field();
}

Contents decode_document(Field document, const ObjectType& type, SharedParts& shared) {
  if (document.is_text()) {
    document.fail("this is plain text, not Kubernetes objects", "add -o json to the kubectl command");
  }
  if (type.kind == "List" || !known_kind(item_type(type)).empty()) {
    if (const Field items = document["items"]; items && !items.is_array()) {
      items.fail("expected a list", "save the objects again with kubectl");
    }
  }
  Contents contents;
  contents.objects.reserve(std::min(items_of(document).size(), kMostReserved));
  decode_into(contents, document, type, shared);
  return contents;
}

}  // namespace plimsoll
