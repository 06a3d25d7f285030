// Makes a user's source stand without the user's folders. The host's preprocessor says which headers come from those.
#pragma once

#include "harness/lab/lab.hpp"

namespace warpsmith {

using HeaderReader = std::function<std::string(const fs::path&)>;

/// The text with each header of the user's in the place of its #include. `preprocessed` has the line markers of a
/// preprocessor's run on the text. Throws UsageError.
std::string splice_headers(const std::string& text, const fs::path& name, const std::string& preprocessed,
                           const HeaderReader& read);

Case with_headers_inside(const Lab& lab, Case subject);

}  // namespace warpsmith
