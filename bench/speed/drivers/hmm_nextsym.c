#include "bench/speed/drivers/hmm_subject.h"
#include "daemon/math/hmm/fit.h"
#include "daemon/math/hmm/inference.h"

struct subject {
    struct hmm_table *table;
    struct evidence evidence;
};

struct subject *subject_new(const struct problem *problem)
{
    struct hmm_table *table = hmm_table_new(problem->states, problem->symbols, false);
    struct hmm *hmm = table->chain;
    for (size_t i = 0; i < hmm->states; i++) {
        hmm->start[i] = problem->start[i];
        for (size_t j = 0; j < hmm->states; j++)
            hmm->transition[i * hmm->stride + j] = problem->transition[i * hmm->states + j];
        for (size_t k = 0; k < table->symbols; k++)
            table->emission[k * hmm->stride + i] = problem->emission[i * table->symbols + k];
    }
    hmm_seal(hmm);
    struct subject subject = {
        table, {table->emission, table->symbols, problem->sequence, problem->length, NULL}};
    return mem_copy(&subject, 1, sizeof subject);
}

void subject_free(struct subject *subject)
{
    hmm_table_free(subject->table);
    free(subject);
}

const char *subject_variant(void)
{
    return kernel_choose(KERNEL_MAX_STRIDE)->name;
}

double subject_forward(struct subject *subject)
{
    return hmm_likelihood(subject->table->chain, subject->evidence, true);
}

double subject_viterbi(struct subject *subject)
{
    hmm_state *path = mem_new(subject->evidence.length, sizeof *path);
    double log_prob = hmm_viterbi(subject->table->chain, subject->evidence, true, path);
    free(path);
    return log_prob;
}

void subject_step(struct subject *subject)
{
    size_t impossible;
    struct sequences one = {subject->evidence.index, &subject->evidence.length, .count = 1};
    hmm_fit_step(subject->table, one, &impossible, NULL);
}
