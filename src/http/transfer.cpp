#include "http/transfer.h"

#include <absl/strings/ascii.h>
#include <fmt/core.h>
#include <netinet/in.h>
#include <netinet/tcp.h>

#include <algorithm>
#include <system_error>
#include <utility>

#include "http/url.h"

namespace plimsoll {
namespace {

// An idle connection is probed, and any connection is given up once its peer has acknowledged nothing for
// this long. Without that, a watch on a server that lost power would stay silent for hours.
constexpr long kSecondsBetweenProbes = 5;
constexpr unsigned kMillisecondsUntilDead = 20'000;
// With its default of 16 KiB, libcurl 7.88 can stall an HTTP/2 answer for good when others share the
// connection. It reads 32 KiB of frames at a time, so this never fills.
constexpr long kReceiveBufferBytes = 100L << 10;
// The least that libcurl allows. Every write in flight has one, and few bodies are longer.
constexpr long kSendBufferBytes = 16L << 10;

int give_up_on_silent_peer(void* /*unused*/, curl_socket_t socket, curlsocktype /*unused*/) {
  setsockopt(socket, IPPROTO_TCP, TCP_USER_TIMEOUT, &kMillisecondsUntilDead, sizeof kMillisecondsUntilDead);
  return CURL_SOCKOPT_OK;
}

bool is_http_token(std::string_view text) {
  return !text.empty() && std::ranges::all_of(text, [](char letter) {
    return absl::ascii_isalnum(letter) ||
           std::string_view("!#$%&'*+-.^_`|~").find(letter) != std::string_view::npos;
  });
}

bool blames_certificates(CURLcode result) {
  return result == CURLE_PEER_FAILED_VERIFICATION || result == CURLE_SSL_CERTPROBLEM ||
         result == CURLE_SSL_CACERT_BADFILE;
}

}  // namespace

Transfer::Transfer(HttpRequest request, std::shared_ptr<const HttpOptions> options, bool streams)
    : request_(std::move(request)), options_(std::move(options)) {
  if (!handle_) throw std::bad_alloc();
  set(CURLOPT_NOSIGNAL, 1L);
  set(CURLOPT_ERRORBUFFER, detail_.data());
  set(CURLOPT_PIPEWAIT, 1L);  // share a connection that is still being made
  set(CURLOPT_TIMEOUT_MS, std::max(1L, static_cast<long>(request_.timeout.count())));
  set(CURLOPT_CONNECTTIMEOUT_MS, static_cast<long>(options_->connect_timeout.count()));
  set(CURLOPT_BUFFERSIZE, kReceiveBufferBytes);
  set(CURLOPT_UPLOAD_BUFFERSIZE, kSendBufferBytes);
  set(CURLOPT_TCP_KEEPALIVE, 1L);
  set(CURLOPT_TCP_KEEPIDLE, kSecondsBetweenProbes);
  set(CURLOPT_TCP_KEEPINTVL, kSecondsBetweenProbes);
  set(CURLOPT_SOCKOPTFUNCTION, give_up_on_silent_peer);
  set(CURLOPT_WRITEFUNCTION, on_body);
  set(CURLOPT_WRITEDATA, this);
  if (streams) {
    set(CURLOPT_SUPPRESS_CONNECT_HEADERS, 1L);
    set(CURLOPT_HEADERFUNCTION, on_header);
    set(CURLOPT_HEADERDATA, this);
  }
  set_target();
  set_tls();
  set_message();
}

template <class Value>
void Transfer::set(CURLoption option, Value value) {
  const CURLcode result = curl_easy_setopt(handle(), option, value);
  if (result != CURLE_OK) fault_ = curl_easy_strerror(result);
}

void Transfer::set_target() {
  Url url(request_.url);
  if (!url.is_http()) fault_ = "the address is not an http or https URL";
  if (!options_->proxy.empty() || url.is_loopback()) {
    set(CURLOPT_PROXY, options_->proxy.c_str());
    set(CURLOPT_NOPROXY, "");
  }
  // libcurl checks the certificate against the URL's host. So that is replaced, and the connection diverted.
  if (!options_->server_name.empty()) {
    add_header("Host", url.authority());
    connect_to_.reset(curl_slist_append(nullptr, fmt::format("::{}:", url.part(CURLUPART_HOST)).c_str()));
    if (!connect_to_) throw std::bad_alloc();
    set(CURLOPT_CONNECT_TO, connect_to_.get());
    if (!url.set_host(options_->server_name)) fault_ = "the TLS server name is not a host name";
    request_.url = url.part(CURLUPART_URL);
  }
  set(CURLOPT_URL, request_.url.c_str());
  set(CURLOPT_PATH_AS_IS, 1L);
}

void Transfer::set_pem(const Pem& pem, CURLoption file_option, CURLoption text_option) {
  if (!pem.text.empty()) {
    curl_blob blob{const_cast<char*>(pem.text.data()), pem.text.size(), CURL_BLOB_NOCOPY};
    set(text_option, &blob);
  } else if (!pem.file.empty()) {
    set(file_option, pem.file.c_str());
  }
}

void Transfer::set_tls() {
  set(CURLOPT_SSLVERSION, static_cast<long>(CURL_SSLVERSION_TLSv1_2));
  if (!options_->authority.empty()) {
    set(CURLOPT_CAINFO, nullptr);
    set(CURLOPT_CAPATH, nullptr);
    set(CURLOPT_CA_CACHE_TIMEOUT, 0L);
  }
  set_pem(options_->authority, CURLOPT_CAINFO, CURLOPT_CAINFO_BLOB);
  set_pem(options_->identity.certificate, CURLOPT_SSLCERT, CURLOPT_SSLCERT_BLOB);
  set_pem(options_->identity.key, CURLOPT_SSLKEY, CURLOPT_SSLKEY_BLOB);
}

void Transfer::set_message() {
  if (!is_http_token(request_.method)) fault_ = "the method is not valid";
  if (request_.method != "GET") {
    set(CURLOPT_CUSTOMREQUEST, request_.method.c_str());
    set(CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(request_.body.size()));
    set(CURLOPT_POSTFIELDS, request_.body.data());
  }
  if (request_.compressed) set(CURLOPT_ACCEPT_ENCODING, "gzip");
  set(CURLOPT_USERAGENT, "plimsoll");
  for (const auto& [name, value] : request_.headers) add_header(name, value);
  set(CURLOPT_HTTPHEADER, headers_.get());
}

void Transfer::add_header(const std::string& name, const std::string& value) {
  if (!is_http_token(name)) {
    fault_ = "a header's name is not valid";
  } else if (std::ranges::any_of(value, absl::ascii_iscntrl)) {
    fault_ = fmt::format("the {} header holds a control character", name);
  } else {
    // To libcurl, "Name:" removes a header and "Name;" is an empty one.
    const std::string line = value.empty() ? name + ";" : name + ": " + value;
    curl_slist* head = curl_slist_append(headers_.get(), line.c_str());
    if (head == nullptr) throw std::bad_alloc();
    if (!headers_) headers_.reset(head);
  }
}

long Transfer::info(CURLINFO which) const {
  long value = 0;
  curl_easy_getinfo(handle(), which, &value);
  return value;
}

std::size_t Transfer::on_header(char* line, std::size_t /*one*/, std::size_t size, void* self) noexcept {
  auto& transfer = *static_cast<Transfer*>(self);
  if (std::string_view(line, size).find_first_not_of("\r\n") == std::string_view::npos) {
    transfer.streaming_ = transfer.has_news_ = transfer.info(CURLINFO_RESPONSE_CODE) / 100 == 2;
  }
  return size;
}

std::size_t Transfer::on_body(char* bytes, std::size_t /*one*/, std::size_t size, void* self) noexcept {
  auto& transfer = *static_cast<Transfer*>(self);
  const std::size_t limit = transfer.request_.most_reply_bytes;
  if (!transfer.streaming_ && transfer.body_.size() + size > limit) {
    transfer.fault_ = "the answer is longer than the limit of " + std::to_string(limit) + " bytes";
    return CURL_WRITEFUNC_ERROR;
  }
  transfer.body_.append(bytes, size);
  transfer.has_news_ = transfer.streaming_;
  return size;
}

std::optional<std::string> Transfer::take_piece() {
  if (!std::exchange(has_news_, false)) return std::nullopt;
  return std::exchange(body_, {});
}

// libcurl's detailed messages can quote a proxy's URL with its password. Those about TLS do not.
std::string Transfer::describe(CURLcode result) const {
  const bool is_about_tls = blames_certificates(result) || result == CURLE_SSL_CONNECT_ERROR ||
                            std::string_view(detail_.data()).starts_with("OpenSSL ");
  if (is_about_tls && detail_[0] != '\0') return detail_.data();
  if (result == CURLE_PARTIAL_FILE || result == CURLE_GOT_NOTHING) return "the connection was lost";
  const auto cause = static_cast<int>(info(CURLINFO_OS_ERRNO));
  const long tunnel = info(CURLINFO_HTTP_CONNECTCODE);
  if (tunnel >= 300) return fmt::format("the proxy answered {}", tunnel);
  return curl_easy_strerror(result) + (cause == 0 ? "" : ": " + std::generic_category().message(cause));
}

HttpResponse Transfer::response(CURLcode result) {
  if (refused()) return {.error = fault_, .is_permanent = true};
  if (result != CURLE_OK) return {.error = describe(result), .is_permanent = blames_certificates(result)};
  curl_off_t retry_after = 0;
  curl_easy_getinfo(handle(), CURLINFO_RETRY_AFTER, &retry_after);
  return {.status = static_cast<int>(info(CURLINFO_RESPONSE_CODE)),
          .body = std::move(body_),
          .retry_after = std::chrono::seconds(std::max<curl_off_t>(0, retry_after))};
}

}  // namespace plimsoll
