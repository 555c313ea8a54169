#pragma once

namespace culens {

[[nodiscard]] const char* culensVersion();

} // namespace culens
