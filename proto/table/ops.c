#include "proto/table/ops.h"

// clang-format off
#define OPTIONAL(name, help) {FIELD_##name, NEED_OPTIONAL, 0, help}
#define DEFAULT(name, value, help) {FIELD_##name, NEED_DEFAULTED, value, help}
#define REQUIRED(name, help) {FIELD_##name, NEED_REQUIRED, 0, help}
#define PARAMS(...) .params = (const struct param[]){__VA_ARGS__, {0}}
#define NO_PARAMS .params = (const struct param[]){{0}}

#define MODEL REQUIRED(model, "The model's name.")
#define INPUT \
    OPTIONAL(symbols, "The input, as symbols."), \
    OPTIONAL(values, "The input of a `numbers` model: numbers, or rows of them. Nil is missing."), \
    OPTIONAL(text, "The input, as text for the model's tokenizer.")
#define USING \
    OPTIONAL(using, "The estimator: `hmm` for a given or labelled HMM and for numbers; otherwise `ngram`.")
#define SKIP_UNKNOWN \
    DEFAULT(skip_unknown, false, "Take a symbol that the HMM does not know as a missing one.")
#define PRODUCER \
    OPTIONAL(producer, "The sender's name, so that a repeat is not applied twice."), \
    OPTIONAL(seq, "The number of this request among the producer's, from 1.")
#define LOOSE \
    DEFAULT(loose, false, "After the symbols with the prefix, give those that have it in another " \
                          "case, without accents, with another apostrophe, or with one slip.")
#define CONTEXT OPTIONAL(context, "The sequence so far, as symbols or as text.")
#define LENGTHS OPTIONAL(lengths, "Cuts the input into sequences, none of them empty.")
#define PACKED(what) DEFAULT(packed, false, "Give " what ".")
#define WHOLE DEFAULT(end, true, "The sequence ends here; otherwise the input is a prefix.")

const struct op_spec op_specs[OP_COUNT] = {
    [OP_ping] = {"ping", "Check that the daemon answers.", "`version`.", NO_PARAMS},

    [OP_create] = {"create", "Create a model. The same settings again succeed.",
        "`created`: false if it was there already.", PARAMS(
        MODEL,
        DEFAULT(tokens, TOKENS_SYMBOLS, "How text becomes symbols, or `numbers`."),
        OPTIONAL(emission, "How a state emits `numbers`: `gaussian`, unless `hmm` has `rates`."),
        OPTIONAL(order, "Symbols of context for `ngram`: 6 for `chars` and `bytes`, otherwise 2."),
        DEFAULT(states, 8, "States of an HMM learned without labels; 0 for no HMM."),
        DEFAULT(labelled, false, "Count the HMM from symbols and their states instead."),
        OPTIONAL(hmm, "Use this HMM instead: `states`, `symbols`, `start`, `transition`, "
                      "`emission` and perhaps `end`. For numbers, `means` and `variances`, or "
                      "`rates`, replace `symbols` and `emission`."),
        DEFAULT(smooth, true, "Smooth a labelled HMM; otherwise it is plain ratios of counts."),
        SKIP_UNKNOWN,
        DEFAULT(max_lag, 4096, "The most symbols that online decoding leaves undecided."),
        DEFAULT(seed, 0, "Seeds learning and fading."),
        DEFAULT(persist, true, "Store the data; otherwise a restart keeps only the settings."),
        DEFAULT(half_life, 0, "Halve all counts after this many symbols each time; 0 for never."),
        OPTIONAL(recency, "The weight of a stream's recent symbols in its predictions: 0.2 for "
                          "`words` and `lines`, otherwise 0."),
        OPTIONAL(watch, "Raise alerts: true for `log`, otherwise false."),
        DEFAULT(budget, 0.001, "The share of normal sequences that may raise an alert."),
        OPTIONAL(key, "A regular expression whose first group names a log line's sequence."),
        OPTIONAL(key_field, "The field of a structured log line that names its sequence."),
        OPTIONAL(end_pattern, "A regular expression for log lines that end their sequence."),
        OPTIONAL(idle, "Seconds of silence that end a log's sequence.")), .large = true},

    [OP_drop] = {"drop", "Delete a model, from the disk too.", "Nothing more.", PARAMS(
        MODEL,
        DEFAULT(missing_ok, false, "Succeed if there is no such model, as when the request is sent again."))},

    [OP_list] = {"list", "Name the models.",
        "`models`; and `unloaded`, if this version cannot load some that are stored.", NO_PARAMS},

    [OP_info] = {"info", "Describe a model.",
        "Its settings (`hmm` is `learned`, `labelled`, `given` or `none`); the figures that "
        "`stats` gives for it; `exact`, false once counts have faded; `epoch`; and `warm`, "
        "whether alerts have begun; for numbers, their `width`.", PARAMS(MODEL), .query = true},

    [OP_stats] = {"stats", "Report the daemon's counters.",
        "Each counter by name, and `models`: a map for each, with `name`, `tokens` and its own.",
        NO_PARAMS},

    [OP_observe] = {"observe", "Feed input to a model.",
        "`accepted`, a count of symbols; `keyed`, how many events of a log had its key, if any did; "
        "`opened: true` if the stream held nothing before, as when "
        "it is new or a restart lost its unlearned input; `erased`; `duplicate: true` alone for a "
        "repeat; `alerts`, `collapsed` (repeats held back) and `warm` if the model watches; and "
        "what the options add.", PARAMS(
        MODEL,
        OPTIONAL(stream, "Continue this stream's sequence. Without it, the input starts a "
                         "sequence and closes it."),
        INPUT,
        DEFAULT(sync, true, "Reply once the input is on disk; otherwise once it would survive a "
                            "crash of the daemon."),
        OPTIONAL(predict, "Add this many `predictions` for what follows, as `predict` does."),
        LOOSE,
        DEFAULT(end, false, "Close the stream's sequence."),
        DEFAULT(flush, false, "Take the held text as whole, and leave the sequence open."),
        DEFAULT(learn, true, "Learn the input; otherwise move the stream on in memory only. Without "
                             "input, the default is what the stream did last."),
        PRODUCER,
        OPTIONAL(checkpoint, "Bytes, or an integer as its decimal text, to commit with the input. "
                             "`producer` reads it back."),
        OPTIONAL(labels, "The state of each symbol, for a labelled HMM. `text` is then taken as whole."),
        OPTIONAL(lengths, "Cuts `symbols` into runs. Without `keys`, each but the last ends its "
                          "sequence."),
        OPTIONAL(keys, "For each run, or without `lengths` each symbol, the key of the sequence "
                       "that it continues. `end` then closes each run's, and no other. `decode` adds "
                       "`settled`, how many of the `states` each run brought, and `from` is the "
                       "position of the first symbol."),
        OPTIONAL(lines, "The line of each of the `symbols`, for replies and alerts."),
        OPTIONAL(times, "When each of the `symbols` or `values` happened, in seconds since 1970, "
                        "for alerts."),
        OPTIONAL(names, "What alerts call each column of the `values`."),
        OPTIONAL(place, "For `suggest`: a number that stands for where the lines arose, such as a "
                        "hash of the folder."),
        DEFAULT(erase, 0, "First take back this many held characters."),
        DEFAULT(echo, false, "Add `symbols`, and `ends`: how many of them precede each end of a "
                             "sequence. A log adds `keys`: the sequence of each symbol and end, "
                             "in their order."),
        DEFAULT(numbers, false, "Add each symbol's lasting number (nil if it has none) in `ids`, "
                                "and the line where it starts in `lines`."),
        DEFAULT(score, false, "Add `bits` for each symbol, taken before it is learned."),
        DEFAULT(totals, false, "Add `totals`: `[line, symbols, unknown, log_prob]` for each "
                               "sequence that ends."),
        DEFAULT(decode, false, "Add the Viterbi `states` that became final, `from`, `tentative`, "
                               "`forced`, `belief` and `epoch`; and, if there are any, the "
                               "positions of `impossible` symbols, counted as `from` is."),
        USING,
        SKIP_UNKNOWN,
        DEFAULT(all, false, "Keep repeated alerts."),
        OPTIONAL(ignore, "A regular expression for events that raise no alert on this stream, until "
                         "its next `observe`."),
        DEFAULT(train, false, "Take the input as history: raise no alerts, and learn all but what "
                              "stands out. The reply that finds such a thing, or the one that "
                              "closes the stream, describes it in `set_aside`."),
        DEFAULT(accept, false, "Take the input as normal: learn all of it, and raise no alerts."))},

    [OP_release] = {"release", "Close and remove a stream, a producer or both.",
        "`keyed`, and `alerts` if the model watches, as for `observe`.", PARAMS(
        MODEL,
        OPTIONAL(stream, "The stream. The text that it holds is learned."),
        OPTIONAL(producer, "The producer."))},

    [OP_producer] = {"producer", "Read back where a producer has got to.",
        "`seq`, the last one applied (0 if none), and `checkpoint` (nil if none).", PARAMS(
        MODEL,
        REQUIRED(producer, "The producer."))},

    [OP_forget] = {"forget", "Remove a text, a symbol or a run of symbols from a model and from the disk.",
        "`found`: false if some of the input was never learned. It comes once no file holds the "
        "input; if one still does, the error is `still_stored`. Each sequence of a text, and under "
        "`chars` each line, is a run of its own.", PARAMS(
        MODEL,
        INPUT,
        DEFAULT(all, false, "Remove every symbol that holds the text, however many there are."),
        DEFAULT(exact, false, "Take whole symbols only, as `symbols` does, and leave longer ones."))},

    [OP_alerts] = {"alerts", "List a model's kept alerts; or accept one, mute or unmute.",
        "`mutes`. Unless it makes a change: `alerts`, oldest first; `latest`, the highest number "
        "so far; and `dropped`, the highest that has left the history to make room.", PARAMS(
        MODEL,
        DEFAULT(after, 0, "Only alerts with a higher `number`."),
        OPTIONAL(since, "Only those from this `time` on, in seconds since 1970."),
        DEFAULT(severity, SEVERITY_LOW, "Only alerts that are at least this severe."),
        OPTIONAL(k, "Only the first so many."),
        DEFAULT(accept, false, "Take what the alert `number` showed as normal."),
        OPTIONAL(number, "The alert to accept."),
        OPTIONAL(mute, "From now on, raise no alert for events that match this regular "
                       "expression."),
        OPTIONAL(unmute, "Remove this mute, if it is there."))},

    [OP_configure] = {"configure", "Change a setting of a model that watches.", "Nothing more.",
        PARAMS(
        MODEL,
        REQUIRED(budget, "From now on, this share of normal sequences may raise an alert."))},

    [OP_predict] = {"predict", "Rank what comes next.",
        "`predictions`: `[{symbol, p}]`, likeliest first; `end` and `unknown`, the probabilities "
        "of ending and of a new symbol; `prefix`, if text not yet a whole symbol gave one; "
        "`new_stream: true` if there is no such `stream`, so that this is a sequence's start. "
        "For numbers, `mean` and `variance` replace `predictions` and `unknown`.", PARAMS(
        MODEL,
        CONTEXT,
        DEFAULT(k, 5, "How many symbols."),
        OPTIONAL(stream, "Take the sequence so far from this stream."),
        OPTIONAL(sequence, "Take it from the stream's open sequence of this key."),
        OPTIONAL(prefix, "Only symbols that start with this. Probabilities are not rescaled."),
        LOOSE,
        DEFAULT(partial, false, "The text of `context` may stop within a symbol, as a stream's may."),
        OPTIONAL(recent, "Mix this stream's recent symbols into a prediction from `context`."),
        USING,
        DEFAULT(steps, 1, "Predict the symbol this many from now, by `bigram` or `hmm`."),
        OPTIONAL(start, "Instead of a context, a map of the probability of each symbol now, or "
                        "under `hmm` of each state."),
        SKIP_UNKNOWN),
        .query = true},

    [OP_suggest] = {"suggest", "Complete a shell command, from a `lines` model.",
        "`suggestions`: commands, the best first, which may never have been learned whole. None "
        "holds a control character or what looks like a secret.", PARAMS(
        MODEL,
        OPTIONAL(prefix, "What has been typed."),
        DEFAULT(k, 10, "The most commands to give."),
        OPTIONAL(stream, "Take the commands before it from this stream."),
        OPTIONAL(place, "Favour the lines that were learned with this `place`.")),
        .query = true},

    [OP_generate] = {"generate", "Draw a sequence.",
        "`symbols`, or `values`; `states` from an HMM; `ended`, whether it drew the end.", PARAMS(
        MODEL,
        DEFAULT(length, 100, "The most symbols to draw."),
        CONTEXT,
        OPTIONAL(seed, "Makes the draw repeatable."),
        DEFAULT(temperature, 1, "Under 1 is safer, over 1 wilder; 0 takes the likeliest."),
        DEFAULT(join, false, "Add `text`: the context and the symbols, joined to be read."),
        USING,
        PACKED("packed arrays: `values`; `symbols` as places in `alphabet`; and `states` as places "
               "in `columns`")),
        .query = true},

    [OP_score] = {"score", "Give the probability of a sequence, or of many.",
        "`log_prob`, and `unknown`, a count of symbols. With `lengths` these are sums, and "
        "`log_probs` has each sequence's own.",
        PARAMS(MODEL, INPUT, LENGTHS, WHOLE, USING, SKIP_UNKNOWN,
               PACKED("`log_probs` as a packed array")), .large = true,
        .query = true},

    [OP_decode] = {"decode", "Find the hidden states of a sequence, or of many.",
        "`states` and `log_prob` of the Viterbi path; `epoch`; and what the options add. With "
        "`lengths` the paths are end to end, and `log_probs` has the terms of `log_prob`.", PARAMS(
        MODEL,
        INPUT,
        LENGTHS,
        WHOLE,
        OPTIONAL(best, "Add this many best `paths`, as `[{states, log_prob}]`."),
        DEFAULT(posterior, false, "Add `posterior`, a row of state probabilities for each symbol, "
                                  "and `columns`, the states in that order."),
        DEFAULT(checkpoints, false, "The input is a piece of a longer sequence. Instead of states, "
                                    "give `forward` and `backward`, for its neighbours."),
        OPTIONAL(forward, "For a piece, the checkpoint that the one before it gave."),
        OPTIONAL(backward, "For a piece, the checkpoint that the one after it gave."),
        SKIP_UNKNOWN,
        PACKED("packed arrays, with `states` as places in `columns`")), .large = true,
        .query = true},

    [OP_expect] = {"expect", "Give the expected counts of Baum-Welch, for an M-step of your own.",
        "`log_prob`; `epoch`; `columns`, the states in order; and how often each is expected in "
        "`start`, `transition` and any `end`. `emission` has a row for each of `symbols`. For "
        "numbers, each state has instead a row of `weights`, of weighted `means`, and of `squares`, "
        "the weighted sums of squared deviations from those.", PARAMS(
        MODEL,
        INPUT,
        LENGTHS,
        WHOLE,
        DEFAULT(posterior, false, "Instead of what the states emit, give `posterior`, a row of state "
                                  "probabilities for each symbol."),
        SKIP_UNKNOWN,
        PACKED("the numbers as packed arrays")), .large = true,
        .query = true},

    [OP_counts] = {"counts", "Give a symbol's raw counts.",
        "`count`, and `next`: `[{symbol, count}]`, commonest first.", PARAMS(
        MODEL,
        REQUIRED(symbol, "The symbol.")),
        .query = true},

    [OP_templates] = {"templates", "List the kinds of event that a `log` model has found.",
        "`templates`: `[{id, symbol, template, count}]`, commonest first.", PARAMS(MODEL),
        .query = true},

    [OP_parameters] = {"parameters", "Give a model's HMM.",
        "`hmm`, in the form that `create` takes, and `epoch`. A large reply comes by `download`.",
        PARAMS(MODEL),
        .query = true},

    [OP_fit] = {"fit", "Fit a given or learned HMM by batch Baum-Welch.",
        "`log_probs`: the log likelihood before each step; `converged`, unless `iterations` came "
        "alone; `starts`, how many were tried; `bic`; and for numbers `outliers`, how many were "
        "taken as missing. A repeat has only `duplicate: true`.", PARAMS(
        MODEL,
        OPTIONAL(sequences, "The input, as arrays of symbols or of values. A string instead of an array "
                            "has an ASCII symbol in each byte, or 0 for a missing one."),
        OPTIONAL(text, "The input, as text for the model's tokenizer."),
        OPTIONAL(tolerance, "Stop when a step gains less log likelihood than this: 1e-7 for each "
                            "symbol, and at least 0.001."),
        OPTIONAL(iterations, "The most steps: 1000. Without `tolerance`, take just so many, from "
                             "one start."),
        SKIP_UNKNOWN,
        PRODUCER), .large = true,
        .query = true},

    [OP_chain] = {"chain", "Analyse the bigram chain, or the hidden one.",
        "`size`; `restart`, as it was used; `stationary`: `[{symbol, p}]`; `unique`; `closed_classes`; `period`; `lambda2`; "
        "`mixing_time` (nil if never); `entropy_rate`, in bits; `estimated`, the names of those "
        "figures that are estimates; `edges`: `[{from, to, p, count}]`; and with them `borders`: "
        "`[{symbol, start, end, count, starts, ends}]`, the probability and the count of starting "
        "and of ending with each symbol. A hidden chain has no counts.", PARAMS(
        MODEL,
        DEFAULT(k, 20, "How many of the likeliest symbols."),
        DEFAULT(using, USING_BIGRAM, "`bigram`, or `hmm` for the hidden chain."),
        OPTIONAL(restart, "An ending leads back to the start: true once more than one sequence "
                          "has ended, and for an HMM with `end`."),
        DEFAULT(edges, 0, "How many of the most travelled steps among those symbols.")),
        .query = true},

    [OP_export] = {"export", "Give a whole model, without its streams and producers.",
        "`data`. A large reply comes by `download`.", PARAMS(
        MODEL,
        DEFAULT(format, FORMAT_MODEL, "`model` for `import` and `merge`; `arpa` for other tools.")),
        .query = true},

    [OP_import] = {"import", "Create a model from an exported one.", "`duplicate: true` for a repeat.", PARAMS(
        MODEL,
        REQUIRED(data, "What `export` gave."),
        PRODUCER), .large = true},

    [OP_merge] = {"merge", "Add an exported model to this one.",
        "`hmm`: `added`, `kept` or `replaced`, if there is one. Of two learned HMMs, the one with "
        "more evidence stays.", PARAMS(
        MODEL,
        REQUIRED(data, "What `export` gave."),
        PRODUCER), .large = true},

    [OP_upload] = {"upload", "Send part of a `create`, `score`, `decode`, `expect`, `fit`, "
                             "`import` or `merge` request that is too large for one message.",
        "Nothing more, until the last part gets the reply to the whole.", PARAMS(
        REQUIRED(transfer, "A name of the sender's choosing, which no other is using."),
        REQUIRED(size, "Bytes in the whole packed request."),
        REQUIRED(offset, "Bytes sent before this part."),
        REQUIRED(data, "The part."))},

    [OP_download] = {"download", "Fetch part of a reply that held only `transfer` and `size`. "
                                 "Joined, the parts are the packed reply.",
        "`data`. The last part ends the transfer.", PARAMS(
        REQUIRED(transfer, "As that reply named it."),
        REQUIRED(offset, "Bytes fetched so far."))},

    [OP_tick] = {"tick", "Run the timers of a stream or a producer.", "`alerts`.", PARAMS(
        MODEL,
        OPTIONAL(stream, "The stream."),
        OPTIONAL(producer, "The producer.")), .internal = true},

    [OP_fade] = {"fade", "Halve a model's counts to make room.", "Nothing more.",
        PARAMS(MODEL), .internal = true},

    [OP_skip] = {"skip", "Use up the numbers of alerts that are not stored.", "Nothing more.",
        PARAMS(MODEL, REQUIRED(number, "The last of them.")), .internal = true},

    [OP_adopt] = {"adopt", "Take on the outcome of a fit.", "Nothing more.", PARAMS(
        MODEL,
        REQUIRED(data, "The fitted HMM."),
        PRODUCER), .large = true, .internal = true},
};
// clang-format on

enum op op_find(struct span name)
{
    enum op op = 0;
    while (op < OP_COUNT && !(name.size && name.data[0] == op_specs[op].name[0] &&
                              span_equal(name, span_of(op_specs[op].name))))
        op++;
    return op;
}

const struct param *op_param(enum op op, struct span name)
{
    for (const struct param *param = op_specs[op].params; param->help; param++) {
        const struct field_spec *spec = &field_specs[param->field];
        if (span_equal(name, (struct span){spec->name, spec->name_size}))
            return param;
    }
    return NULL;
}
