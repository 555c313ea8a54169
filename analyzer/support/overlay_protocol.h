#pragma once

// Between an Overlay and the library that it loads into compilers. The text for /FOLDER/NAME lies in
// $CULENS_OVERLAY/NAME/FOLDER: with the name first, one look rules out nearly every file that a compiler opens.

namespace culens {

inline constexpr const char* overlay_variable = "CULENS_OVERLAY";
inline constexpr const char* overlay_text_name = ".culens-text";
/// The library makes this folder beside a text when it hands that out.
inline constexpr const char* overlay_opened_name = ".culens-opened";

} // namespace culens
