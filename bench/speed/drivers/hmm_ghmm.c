// The test lets linters read this file where GHMM is missing.
#if __has_include(<ghmm/model.h>)
#include <ghmm/model.h>

#include <ghmm/foba.h>
#include <ghmm/reestimate.h>
#include <ghmm/viterbi.h>

#include "bench/speed/drivers/hmm_subject.h"
#include "common/base/mem.h"

struct subject {
    ghmm_dmodel *model;
    int *sequence, length;
};

static void state_fill(ghmm_dstate *state, const struct problem *problem, size_t i)
{
    state->pi = problem->start[i];
    state->in_states = state->out_states = (int)problem->states;
    memcpy(state->b, problem->emission + i * problem->symbols, problem->symbols * sizeof(double));
    for (size_t j = 0; j < problem->states; j++) {
        state->in_id[j] = state->out_id[j] = (int)j;
        state->out_a[j] = problem->transition[i * problem->states + j];
        state->in_a[j] = problem->transition[j * problem->states + i];
    }
}

struct subject *subject_new(const struct problem *problem)
{
    int *degrees = mem_new(problem->states, sizeof *degrees);
    for (size_t i = 0; i < problem->states; i++)
        degrees[i] = (int)problem->states;
    ghmm_dmodel *model = ghmm_dmodel_calloc((int)problem->symbols, (int)problem->states,
                                            GHMM_kDiscreteHMM, degrees, degrees);
    free(degrees);
    model->prior = -1;
    for (size_t i = 0; i < problem->states; i++)
        state_fill(&model->s[i], problem, i);
    struct subject subject = {model, (int *)problem->sequence, (int)problem->length};
    return mem_copy(&subject, 1, sizeof subject);
}

void subject_free(struct subject *subject)
{
    ghmm_dmodel_free(&subject->model);
    free(subject);
}

const char *subject_variant(void)
{
    return "GHMM";
}

// The faster of its two forward algorithms.
double subject_forward(struct subject *subject)
{
    double log_prob;
    ghmm_dmodel_forward_lean(subject->model, subject->sequence, subject->length, &log_prob);
    return log_prob;
}

double subject_viterbi(struct subject *subject)
{
    double log_prob;
    int length;
    free(ghmm_dmodel_viterbi(subject->model, subject->sequence, subject->length, &length,
                             &log_prob));
    return log_prob;
}

void subject_step(struct subject *subject)
{
    ghmm_dseq one = {.seq = &subject->sequence,
                     .seq_len = &subject->length,
                     .seq_w = &(double){1},
                     .seq_number = 1,
                     .total_w = 1};
    ghmm_dmodel_baum_welch_nstep(subject->model, &one, 1, 0);
}
#endif
