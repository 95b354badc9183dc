#include <math.h>

#include "client/cli/cli_model.h"
#include "client/cli/commands/shared/hmm_print.h"
#include "client/cli/commands/shared/whole_sequences.h"

// A long fit goes in several requests, so that it can show progress. Each sends the input again,
// so it must be worth this many multiplications, in all and for each symbol. The split depends on
// no timing.
enum { LEAST_WORK = 1000000000, LEAST_WORK_PER_SYMBOL = 512, WORK_PER_SYMBOL = 64 };

struct fitting {
    struct packer sequences; // end to end
    size_t count, symbols;
    double_array log_probs;
};

static bool keep_sequence(struct cli *cli, const struct whole_sequence *sequence, void *context)
{
    (void)cli;
    struct fitting *fitting = context;
    whole_sequence_pack(sequence, &fitting->sequences);
    fitting->count++;
    fitting->symbols += sequence->count;
    return true;
}

static bool iterate(struct cli *cli, struct fitting *fitting, size_t iterations)
{
    struct packer *packer = map_key(cli_begin(cli, OP_fit), "sequences");
    pack_array(packer, fitting->count);
    pack_raw(packer, packer_span(&fitting->sequences));
    packer->failed |= fitting->sequences.failed;
    nextsym_put_int(cli->client, "iterations", (int64_t)iterations);
    const nextsym_value *log_probs = nextsym_get(cli_call(cli), "log_probs");
    VALUE_EACH(log_prob, log_probs)
    ARRAY_PUSH(fitting->log_probs, nextsym_real(log_prob));
    return nextsym_size(log_probs);
}

static bool fit(struct cli *cli, struct fitting *fitting)
{
    cli_begin(cli, OP_info);
    const nextsym_value *info = cli_call(cli);
    double states = nextsym_real(nextsym_get(info, "states"));
    double least = fmax(LEAST_WORK / (double)(fitting->symbols + 1), LEAST_WORK_PER_SYMBOL);
    double total = option_number(&cli->options, "iterations", 10);
    if (!info)
        return false;
    if (!option_given(&cli->options, "timeout"))
        nextsym_set_timeout(cli->client, -1);
    size_t stride = (size_t)ceil(least / (states * states + WORK_PER_SYMBOL));
    for (size_t done = 0; done < (size_t)total; done = fitting->log_probs.count) {
        if (done)
            output_progress(cli->out, "step %zu of %.0f: log_prob %.10g", done, total,
                            fitting->log_probs.items[done - 1]);
        else
            output_progress(cli->out, "step 0 of %.0f", total);
        if (!iterate(cli, fitting, MIN(stride, (size_t)total - done)))
            return false;
    }
    return true;
}

static bool report(struct cli *cli, const double_array *log_probs)
{
    if (!cli->throw_away) {
        for (size_t i = 0; i < log_probs->count; i++) {
            row_int(cli->out, "step", (int64_t)i + 1);
            row_real(cli->out, "log_prob", log_probs->items[i]);
            row_end(cli->out);
        }
        return true;
    }
    output_note(cli->out, "log_prob was %.10g before the first step, and %.10g before the last",
                log_probs->items[0], log_probs->items[log_probs->count - 1]);
    return parameters_print(cli);
}

static bool run(struct cli *cli)
{
    struct fitting fitting = {0};
    bool ok = whole_sequences_read(cli, SIZE_MAX, keep_sequence, &fitting) && fit(cli, &fitting) &&
              report(cli, &fitting.log_probs);
    packer_free(&fitting.sequences);
    ARRAY_FREE(fitting.log_probs);
    return ok;
}

const struct command command_fit = {
    .name = "fit",
    .operands = "[FILE...]",
    .summary = "Improve an HMM by batch Baum-Welch.",
    .details = "With -m, the model keeps the result, and the output is the log likelihood before "
               "each step. Otherwise the output is the fitted HMM, as from `parameters`. It starts "
               "from --hmm, or with --states from what the online learner makes of the input.",
    .example = "nextsym fit --states 2 --iterations 50 rolls.txt > casino.json",
    .reach = REACH_LEARNS,
    .uses_hmm = true,
    .options = OPTIONS(INT_OPTION("iterations", 1, MAX_ITERATIONS, "How many steps. Default: 10."),
                       MISSING_OPTION, FIELD_OPTION(fit, skip_unknown)),
    .run = run,
};
