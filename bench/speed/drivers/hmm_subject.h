// An implementation of HMMs, as hmm_main.c times it.
#pragma once

#include <stddef.h>
#include <stdint.h>

struct problem {
    uint32_t states, symbols;
    size_t length;
    const double *start, *transition, *emission; // rows by state, without padding
    const uint32_t *sequence;
};

struct subject;

struct subject *subject_new(const struct problem *problem);
void subject_free(struct subject *subject);
const char *subject_variant(void);

// These two return a log probability.
double subject_forward(struct subject *subject);
double subject_viterbi(struct subject *subject);
// One Baum-Welch step.
void subject_step(struct subject *subject);
