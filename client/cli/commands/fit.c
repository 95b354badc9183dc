#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "client/cli/cli_model.h"
#include "client/cli/commands/shared/hmm_print.h"
#include "client/cli/commands/shared/whole_sequences.h"

// A fixed number of steps goes in several requests, so that it can show progress. Each sends the
// input again, so it must be worth this many multiplications, in all and for each symbol. The split
// depends on no timing.
enum { LEAST_WORK = 1000000000, LEAST_WORK_PER_SYMBOL = 512, WORK_PER_SYMBOL = 64 };
// `--states auto` stops at this many states, or once so many in a row have been no better.
enum { MOST_AUTO_STATES = 12, PATIENCE = 2 };

struct fitting {
    struct packer sequences; // end to end
    size_t count, symbols;
    bool chooses; // the number of states, so they are fitted many times
    // Of the latest fit.
    double_array log_probs;
    double bic;
    int64_t starts, outliers;
    bool stopped_short;
    char states[16]; // the value of --states
};

static bool keep_sequence(struct cli *cli, const struct whole_sequence *sequence, void *context)
{
    struct fitting *fitting = context;
    (void)cli;
    if (sequence->has_letters)
        pack_bytes(&fitting->sequences, packer_span(&sequence->items));
    else
        whole_sequence_pack(sequence, &fitting->sequences);
    fitting->sequences.failed |= sequence->items.failed;
    fitting->count++;
    fitting->symbols += sequence->count;
    return true;
}

static void note_lost_steps(struct cli *cli, struct fitting *fitting, size_t steps)
{
    output_note(cli->out, "a reply was lost: its steps are stored, but their log_prob is unknown");
    while (steps--)
        ARRAY_PUSH(fitting->log_probs, NAN);
}

static bool iterate(struct cli *cli, struct fitting *fitting, size_t iterations, bool last)
{
    struct packer *packer = map_key(cli_begin(cli, OP_fit), "sequences");
    pack_array(packer, fitting->count);
    pack_raw(packer, packer_span(&fitting->sequences));
    packer->failed |= fitting->sequences.failed;
    if (last && !fitting->chooses)
        packer_free(&fitting->sequences);
    if (iterations)
        nextsym_put_int(cli->client, "iterations", (int64_t)iterations);
    const nextsym_value *reply = cli_call(cli), *converged = nextsym_get(reply, "converged");
    if (nextsym_bool(nextsym_get(reply, "duplicate")))
        note_lost_steps(cli, fitting, option_given(&cli->options, "tolerance") ? 0 : iterations);
    VALUE_EACH(log_prob, nextsym_get(reply, "log_probs"))
    ARRAY_PUSH(fitting->log_probs, nextsym_real(log_prob));
    fitting->bic = nextsym_real(nextsym_get(reply, "bic"));
    fitting->starts = nextsym_int(nextsym_get(reply, "starts"));
    fitting->outliers = nextsym_int(nextsym_get(reply, "outliers"));
    fitting->stopped_short = converged && !nextsym_bool(converged);
    return reply;
}

static bool take_steps(struct cli *cli, struct fitting *fitting, size_t total)
{
    cli_begin(cli, OP_info);
    const nextsym_value *info = cli_call(cli);
    double states = nextsym_real(nextsym_get(info, "states"));
    double least = fmax(LEAST_WORK / (double)(fitting->symbols + 1), LEAST_WORK_PER_SYMBOL);
    size_t stride = (size_t)ceil(least / (states * states + WORK_PER_SYMBOL));
    for (size_t done = 0; info && done < total; done = fitting->log_probs.count) {
        if (done)
            output_progress(cli->out, "step %zu of %zu: log_prob %.10g", done, total,
                            fitting->log_probs.items[done - 1]);
        else
            output_progress(cli->out, "step 0 of %zu", total);
        if (!iterate(cli, fitting, MIN(stride, total - done), stride >= total - done))
            return false;
    }
    return info;
}

static bool fit(struct cli *cli, struct fitting *fitting)
{
    size_t iterations = (size_t)option_number(&cli->options, "iterations", 0);
    fitting->log_probs.count = 0;
    if (!option_given(&cli->options, "timeout"))
        nextsym_set_timeout(cli->client, -1);
    if (iterations && !option_given(&cli->options, "tolerance"))
        return take_steps(cli, fitting, iterations);
    output_progress(cli->out, "fitting %zu observations", fitting->symbols);
    return iterate(cli, fitting, iterations, true);
}

static double last_log_prob(const struct fitting *fitting)
{
    return fitting->log_probs.items[fitting->log_probs.count - 1];
}

// Makes the throw-away model anew, with so many states.
static bool fit_with(struct cli *cli, struct fitting *fitting, unsigned states)
{
    cli_begin(cli, OP_drop);
    if (!cli_call(cli))
        return false;
    cli->model_exists = false;
    snprintf(fitting->states, sizeof fitting->states, "%u", states);
    option_set(&cli->options, "states", fitting->states);
    return fit(cli, fitting);
}

// The table goes to standard error, since the output is the HMM.
static bool choose_states(struct cli *cli, struct fitting *fitting)
{
    unsigned best = 1, states = 1;
    double least = INFINITY;
    for (; states <= MIN(best + PATIENCE, MOST_AUTO_STATES); states++) {
        if (!fit_with(cli, fitting, states))
            return false;
        if (states == 1)
            output_note(cli->out, "%6s %16s %16s", "states", "log_prob", "BIC");
        output_note(cli->out, "%6u %16.2f %16.2f%s", states, last_log_prob(fitting), fitting->bic,
                    fitting->stopped_short ? "  (not converged)" : "");
        best = fitting->bic < least ? states : best;
        least = MIN(fitting->bic, least);
    }
    if (best == MOST_AUTO_STATES)
        output_note(cli->out, "BIC still falls at %u states, the most that are tried", best);
    else
        output_note(cli->out, "BIC is least with %u state%s", best, best == 1 ? "" : "s");
    return best == states - 1 || fit_with(cli, fitting, best);
}

static void note_outcome(struct cli *cli, const struct fitting *fitting)
{
    const double_array *log_probs = &fitting->log_probs;
    if (fitting->outliers)
        output_note(cli->out, "took %" PRId64 " lone, wild value%s as missing", fitting->outliers,
                    fitting->outliers == 1 ? "" : "s");
    if (fitting->stopped_short)
        output_note(cli->out,
                    "stopped after %zu steps, before it had converged; to go on, give more "
                    "--iterations with a --tolerance",
                    log_probs->count);
    if (cli->throw_away && fitting->starts > 1)
        output_note(cli->out, "log_prob is %.10g, from the best of %" PRId64 " starts",
                    last_log_prob(fitting), fitting->starts);
    else if (cli->throw_away)
        output_note(cli->out, "log_prob was %.10g before the first step, and %.10g before the last",
                    log_probs->items[0], last_log_prob(fitting));
}

static bool report(struct cli *cli, const struct fitting *fitting)
{
    note_outcome(cli, fitting);
    if (cli->throw_away)
        return parameters_print(cli);
    for (size_t i = 0; i < fitting->log_probs.count; i++) {
        if (isnan(fitting->log_probs.items[i]))
            continue;
        row_int(cli->out, "step", (int64_t)i + 1);
        row_real(cli->out, "log_prob", fitting->log_probs.items[i]);
        row_end(cli->out);
    }
    return true;
}

static bool run(struct cli *cli)
{
    bool chooses = option_is_auto(&cli->options, "states");
    struct fitting fitting = {.chooses = chooses};
    if (chooses && !cli->throw_away)
        return CLI_FAIL(cli, "a model's number of states is fixed: leave out -m, and give the HMM "
                             "that --states auto prints to `nextsym create --hmm`");
    if (chooses)
        option_set(&cli->options, "states", "1");
    bool ok = whole_sequences_read(cli, SIZE_MAX, keep_sequence, &fitting) &&
              (chooses ? choose_states : fit)(cli, &fitting) && report(cli, &fitting);
    packer_free(&fitting.sequences);
    ARRAY_FREE(fitting.log_probs);
    return ok;
}

const struct command command_fit = {
    .name = "fit",
    .operands = "[FILE...]",
    .summary = "Fit a hidden Markov model (HMM) to the input.",
    .details = "Runs Baum-Welch until it has converged, from the best of several starts or from "
               "--hmm. Prints the HMM as `parameters` does: as JSON for --hmm, or on a terminal "
               "as a table. With -m, the model keeps the HMM, and the output is the log "
               "likelihood before each step.",
    .example = "nextsym fit --states 2 rolls.txt > casino.json\n"
               "nextsym fit --states auto --value-field current pumps.csv > pumps.json",
    .reach = REACH_LEARNS,
    .uses_hmm = true,
    .chooses_states = true,
    .options =
        OPTIONS(SHARED_OPTION("states", .help = "How many hidden states; or `auto`, which tries 1, "
                                                "2, 3 and so on and takes the least BIC."),
                SHARED_OPTION("tokens"), SHARED_OPTION("value-field"), TABLE_OPTIONS,
                SHARED_OPTION("fasta"), SHARED_OPTION("emission"),
                SHARED_OPTION("hmm", .help = "Start from the HMM in this JSON file."),
                SHARED_OPTION("seed", .help = "Another seed tries other starts."),
                FIELD_OPTION(fit, tolerance,
                             .help = "Stop when a step gains less log likelihood than this. "
                                     "Default: 1e-7 for each symbol, and at least 0.001."),
                INT_OPTION("iterations", 1, MAX_ITERATIONS,
                           "The most steps. Without --tolerance, take exactly so many, from one "
                           "start. Default: 1000."),
                MISSING_OPTION, FIELD_OPTION(fit, skip_unknown)),
    .run = run,
};
