// A set of nodes, one bit each, so that static rules combine a word at a time.
#pragma once

#include <bit>
#include <cstdint>
#include <span>
#include <vector>

#include "model/ids.h"
#include "model/rounding.h"

namespace plimsoll {

class NodeSet {
 public:
  NodeSet() = default;
  explicit NodeSet(std::size_t nodes) : words_(divide_up(nodes, kWordBits)) {}

  [[nodiscard]] bool contains(NodeId node) const {
    return (words_[index(node) / kWordBits] & bit(node)) != 0;
  }
  void insert(NodeId node) { words_[index(node) / kWordBits] |= bit(node); }
  void erase(NodeId node) { words_[index(node) / kWordBits] &= ~bit(node); }

  NodeSet& operator&=(const NodeSet& other) {
    for (std::size_t word = 0; word < words_.size(); ++word) words_[word] &= other.words_[word];
    return *this;
  }
  NodeSet& operator|=(const NodeSet& other) {
    for (std::size_t word = 0; word < words_.size(); ++word) words_[word] |= other.words_[word];
    return *this;
  }
  NodeSet& operator-=(const NodeSet& other) {
    for (std::size_t word = 0; word < words_.size(); ++word) words_[word] &= ~other.words_[word];
    return *this;
  }
  friend NodeSet operator&(NodeSet left, const NodeSet& right) { return std::move(left &= right); }
  friend NodeSet operator-(NodeSet left, const NodeSet& right) { return std::move(left -= right); }
  bool operator==(const NodeSet&) const = default;

  [[nodiscard]] std::size_t size() const {
    std::size_t count = 0;
    for (const std::uint64_t word : words_) count += static_cast<std::size_t>(std::popcount(word));
    return count;
  }

  // kNoNode when it is empty.
  [[nodiscard]] NodeId first() const {
    for (std::size_t word = 0; word < words_.size(); ++word) {
      if (words_[word] != 0) return lowest(word, words_[word]);
    }
    return kNoNode;
  }

  // In id order.
  [[nodiscard]] std::vector<NodeId> members() const {
    std::vector<NodeId> nodes;
    for (std::size_t word = 0; word < words_.size(); ++word) {
      for (std::uint64_t bits = words_[word]; bits != 0; bits &= bits - 1) {
        nodes.push_back(lowest(word, bits));
      }
    }
    return nodes;
  }

  [[nodiscard]] std::span<const std::uint64_t> words() const { return words_; }

  template <class Hash>
  friend Hash AbslHashValue(Hash hash, const NodeSet& set) {
    return Hash::combine(std::move(hash), set.words_);
  }

  static constexpr std::size_t kWordBits = 64;

 private:
  static NodeId lowest(std::size_t word, std::uint64_t bits) {
    return id_at<NodeId>(word * kWordBits + static_cast<std::size_t>(std::countr_zero(bits)));
  }
  static std::uint64_t bit(NodeId node) { return std::uint64_t{1} << (index(node) % kWordBits); }

  std::vector<std::uint64_t> words_;
};

}  // namespace plimsoll
