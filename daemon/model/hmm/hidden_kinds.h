// The table of the kinds of HMM.
#pragma once

#include "daemon/model/hmm/hidden.h"

const struct hidden_kind *hidden_kind_for(const struct settings *settings);
