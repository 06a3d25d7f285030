// A headless Chromium, driven through the DevTools protocol on a pair of pipes.
#pragma once

#include "tests/support/helpers.hpp"

namespace warpsmith::test {

/// Its methods throw std::runtime_error if the browser does not answer, or a script throws.
class Browser {
 public:
  explicit Browser(const fs::path& chromium);
  Browser(const Browser&) = delete;
  Browser& operator=(const Browser&) = delete;
  ~Browser();

  /// Of the viewport, in CSS pixels.
  void resize(unsigned width, unsigned height);
  /// Returns once the file has loaded. The path may end in an anchor.
  void open(const std::string& path);
  /// The value of a JavaScript expression. A promise is awaited.
  Json ask(const std::string& expression);
  /// Presses Back, and returns once the earlier document has loaded again.
  void back_to_earlier_document();
  /// Types in place of a field's text.
  void type(const std::string& selector, const std::string& text);

 private:
  Json call(const std::string& method, const Json& parameters = Json::object());
  Json next_message();
  void await_load();

  TemporaryFolder folder_;
  FileDescriptor requests_;
  FileDescriptor replies_;
  Background process_;
  std::string unread_;
  std::string session_;
  unsigned calls_ = 0;
  bool navigated_ = false;
  bool loaded_ = false;
};

}  // namespace warpsmith::test
