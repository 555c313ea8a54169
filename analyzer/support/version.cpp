#include "analyzer/support/version.h"

const char* culens::culensVersion() { return CULENS_VERSION; }
