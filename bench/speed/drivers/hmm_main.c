// hmm_NAME PROBLEM SECONDS: for each algorithm, the least CPU time of the runs that fit in that
// many seconds, and a log probability to check. For the step it is the likelihood afterwards.
#include <math.h>

#include "bench/speed/drivers/driver.h"
#include "bench/speed/drivers/hmm_subject.h"

enum algorithm { FORWARD, VITERBI, STEP };

// Three 64-bit sizes, and then the arrays, in this machine's byte order.
static struct problem problem_read(struct span file)
{
    const uint64_t *sizes = span_take(&file, 3 * sizeof *sizes);
    struct problem problem = {(uint32_t)sizes[0], (uint32_t)sizes[1], .length = sizes[2]};
    problem.start = span_take(&file, sizes[0] * sizeof(double));
    problem.transition = span_take(&file, sizes[0] * sizes[0] * sizeof(double));
    problem.emission = span_take(&file, sizes[0] * sizes[1] * sizeof(double));
    problem.sequence = span_take(&file, sizes[2] * sizeof(uint32_t));
    return problem;
}

static void measure(const struct problem *problem, enum algorithm algorithm, double budget)
{
    double least = INFINITY, log_prob = NAN, until = clock_seconds(CLOCK_MONOTONIC) + budget;
    for (int run = 0; run < 2 || clock_seconds(CLOCK_MONOTONIC) < until; run++) {
        struct subject *subject = subject_new(problem);
        double began = clock_seconds(CLOCK_THREAD_CPUTIME_ID);
        if (algorithm == STEP)
            subject_step(subject);
        else
            log_prob = algorithm == FORWARD ? subject_forward(subject) : subject_viterbi(subject);
        least = fmin(least, clock_seconds(CLOCK_THREAD_CPUTIME_ID) - began);
        if (algorithm == STEP && run == 0)
            log_prob = subject_forward(subject);
        subject_free(subject);
    }
    static const char *const names[] = {"forward", "viterbi", "step"};
    printf(", \"%s\": {\"seconds\": %g, \"log_prob\": %.17g}", names[algorithm], least, log_prob);
}

int main(int count, char **arguments)
{
    if (count != 3)
        errx(2, "arguments: PROBLEM SECONDS");
    struct problem problem = problem_read(file_map(arguments[1]));
    printf("{\"variant\": \"%s\"", subject_variant());
    for (enum algorithm algorithm = FORWARD; algorithm <= STEP; algorithm++)
        measure(&problem, algorithm, strtod(arguments[2], NULL));
    puts("}");
}
