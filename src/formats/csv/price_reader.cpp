#include "formats/csv/price_reader.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <tuple>

#include "formats/csv/label_cell.h"
#include "formats/csv/number_cell.h"
#include "formats/csv/table.h"
#include "model/input_error.h"
#include "model/labels.h"

namespace plimsoll {
namespace {

using namespace csv;

enum : std::size_t { kInstanceType, kCapacityType, kZone, kPrice };

// Room for 1,000 instance types in 500 zones, both spot and on-demand.
constexpr std::size_t kMostPrices = 1'000'000;
// Above the dearest node in the smallest currency unit, and far from overflowing a sum.
constexpr double kHighestPrice = 1e9;

std::optional<bool> is_spot(const Row& row) {
  if (matches_all(row[kCapacityType])) return std::nullopt;
  const std::string word = keyword(row[kCapacityType]);
  if (word == "spot" || word == "preemptible") return true;
  if (word == "ondemand" || word == "regular" || word == "standard") return false;
  row.reject(kCapacityType, "is not a capacity type", "write spot or on-demand, or leave it empty for both");
}

// Removes a currency sign, and the space beside it, from either end.
std::string_view take_currency(std::string_view& text) {
  for (const std::string_view sign : {"$", "€", "£", "¥"}) {
    if (!text.starts_with(sign) && !text.ends_with(sign)) continue;
    for (const std::string_view part : {sign, std::string_view(" "), std::string_view("\u00a0")}) {
      if (text.starts_with(part)) text.remove_prefix(part.size());
      if (text.ends_with(part)) text.remove_suffix(part.size());
    }
    return sign;
  }
  return {};
}

double hourly_price(const Row& row, std::string_view& currency_so_far) {
  std::string_view text = row[kPrice];
  if (const std::string_view currency = take_currency(text); !currency.empty()) {
    if (!currency_so_far.empty() && currency != currency_so_far) {
      row.reject(kPrice, "is in another currency than an earlier row", "give all prices in one currency");
    }
    currency_so_far = currency;
  }
  const double price = read_amount(row, kPrice, text, Unit::money);
  if (std::isnan(price))
    row.reject(kPrice, "is not a price",
               "give the price for an hour, or remove the row to have it estimated");
  if (price > kHighestPrice) row.reject(kPrice, "is too large", "give the price of one node for an hour");
  return price;
}

}  // namespace

PriceList read_prices(const std::string& path) {
  const Column columns[] = {{"instance_type"},
                            {"capacity_type", {}, false},
                            {"zone", {"availability_zone"}, false},
                            {"price", {"hourly_price", "price_per_hour"}}};
  Table table(path, columns);

  struct Stated {
    double price;
    std::size_t line;
  };
  std::map<std::tuple<std::string, std::optional<bool>, std::string>, Stated> stated;
  std::string_view currency;
  DecimalMarks marks;
  PriceList prices;
  table.read([&](const Row& row) {
    PriceRow price{label_in(row, kInstanceType, kInstanceTypeLabel), is_spot(row),
                   label_in(row, kZone, kZoneLabel), hourly_price(row, currency)};
    marks.check(row, kPrice);
    const auto [earlier, added] =
        stated.try_emplace({price.instance_type, price.spot, price.zone}, Stated{price.hourly, row.line()});
    if (earlier->second.price != price.hourly) {
      row.reject(kPrice,
                 fmt::format("conflicts with {} on line {}, for the same nodes", earlier->second.price,
                             earlier->second.line),
                 "remove one of the rows, or tell them apart by capacity_type or zone");
    }
    if (added) prices.push_back(std::move(price));
    if (prices.size() > kMostPrices) {
      row.reject(kPrice, fmt::format("is past the limit of {} prices", kMostPrices),
                 "keep only the cluster's region");
    }
  });
  if (prices.empty())
    throw InputError(table.name(), "", "there are no rows below the header",
                     "add a row such as m5.large,0.096");
  return prices;
}

}  // namespace plimsoll
