#include "tests/support/browser.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

namespace warpsmith::test {
namespace {

/// Open at both ends, so that neither side waits for the other to open it.
FileDescriptor named_pipe(const fs::path& path) {
  if (::mkfifo(path.c_str(), 0600) != 0) throw std::runtime_error("cannot make " + path.string());
  return FileDescriptor(::open(path.c_str(), O_RDWR | O_CLOEXEC));
}

std::vector<std::string> chromium_command(const fs::path& chromium, const fs::path& folder) {
  // It reads requests from descriptor 3, and writes replies to 4.
  std::vector<std::string> argv{"sh",
                                "-c",
                                R"(exec "$@" 3<"$0/requests" 4>"$0/replies")",
                                folder,
                                chromium,
                                "--headless",
                                "--remote-debugging-pipe",
                                "--disable-gpu",
                                "--no-first-run",
                                "--disable-background-networking",
                                "--disable-component-update",
                                "--disable-sync",
                                "--disable-quic",
                                "--user-data-dir=" + (folder / "profile").string()};
  // It does not start as root otherwise.
  if (::geteuid() == 0) argv.emplace_back("--no-sandbox");
  return argv;
}

}  // namespace

Browser::Browser(const fs::path& chromium)
    : requests_(named_pipe(folder_.path() / "requests")),
      replies_(named_pipe(folder_.path() / "replies")),
      process_(chromium_command(chromium, folder_.path())) {
  const Json tab = call("Target.createTarget", {{"url", "about:blank"}}).at("targetId");
  session_ = call("Target.attachToTarget", {{"targetId", tab}, {"flatten", true}}).at("sessionId");
  call("Page.enable");
}

Browser::~Browser() {
  // It ends with the pipe, and takes its own processes along.
  requests_.close();
  eventually([&] { return !is_running(process_.pid()); });
}

void Browser::resize(unsigned width, unsigned height) {
  call("Emulation.setDeviceMetricsOverride",
       {{"width", width}, {"height", height}, {"deviceScaleFactor", 1}, {"mobile", false}});
}

void Browser::open(const std::string& path) {
  call("Page.navigate", {{"url", "file://" + path}});
  await_load();
}

Json Browser::ask(const std::string& expression) {
  const Json reply =
      call("Runtime.evaluate", {{"expression", expression}, {"awaitPromise", true}, {"returnByValue", true}});
  if (reply.contains("exceptionDetails")) throw std::runtime_error(expression + " throws " + reply["result"].dump());
  return reply["result"].value("value", Json());
}

void Browser::back_to_earlier_document() {
  const Json history = call("Page.getNavigationHistory");
  const size_t now = history.at("currentIndex");
  call("Page.navigateToHistoryEntry", {{"entryId", history.at("entries").at(now - 1).at("id")}});
  await_load();
}

void Browser::type(const std::string& selector, const std::string& text) {
  ask(fmt::format("{{ const field = document.querySelector({}); field.focus(); field.select(); }}",
                  Json(selector).dump()));
  call("Input.insertText", {{"text", text}});
}

Json Browser::call(const std::string& method, const Json& parameters) {
  Json request{{"id", ++calls_}, {"method", method}, {"params", parameters}};
  if (!session_.empty()) request["sessionId"] = session_;
  const std::string text = request.dump() + '\0';
  if (::write(requests_.get(), text.data(), text.size()) != std::ssize(text))
    throw std::runtime_error("cannot write to the browser");
  loaded_ = false;
  while (true) {
    const Json message = next_message();
    if (message.value("id", 0U) != calls_) continue;
    if (message.contains("error")) throw std::runtime_error(method + " fails: " + message["error"].dump());
    return message.at("result");
  }
}

Json Browser::next_message() {
  constexpr int kPatienceMilliseconds = 60000;
  while (unread_.find('\0') == std::string::npos) {
    pollfd wanted{.fd = replies_.get(), .events = POLLIN};
    std::array<char, 4096> bytes{};
    const ssize_t count =
        ::poll(&wanted, 1, kPatienceMilliseconds) == 1 ? ::read(replies_.get(), bytes.data(), bytes.size()) : 0;
    if (count <= 0) throw std::runtime_error("the browser does not answer: " + process_.errors());
    unread_.append(bytes.data(), static_cast<size_t>(count));
  }
  const size_t end = unread_.find('\0');
  Json message = Json::parse(unread_.substr(0, end));
  unread_.erase(0, end + 1);
  // The blank tab's own load may be reported after a navigation has been asked for.
  const std::string event = message.value("method", "");
  if (event == "Page.frameNavigated") navigated_ = message["params"]["frame"]["url"] != "about:blank";
  if (event == "Page.loadEventFired") loaded_ = navigated_;
  return message;
}

void Browser::await_load() {
  while (!loaded_) next_message();
}

}  // namespace warpsmith::test
