#include "daemon/model/predictor/predictors.h"

extern const struct predictor bigram_predictor, ngram_predictor, hmm_predictor;

const struct predictor *predictor_for(enum using using)
{
    static const struct predictor *const predictors[] = {
        [USING_BIGRAM] = &bigram_predictor,
        [USING_NGRAM] = &ngram_predictor,
        [USING_HMM] = &hmm_predictor,
    };
    return predictors[using];
}

const struct predictor *predictor_default(const struct model *model)
{
    return predictor_for(
        model->hidden->kind->is_default || model_format(model).family ? USING_HMM : USING_NGRAM);
}
