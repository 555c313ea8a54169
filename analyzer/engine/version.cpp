#include "analyzer/engine/version.h"

const char* culens::culensVersion() { return CULENS_VERSION; }
