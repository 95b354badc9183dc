// The table of predictors.
#pragma once

#include "daemon/model/predictor/predictor.h"

const struct predictor *predictor_for(enum using using);
const struct predictor *predictor_default(const struct model *model);
