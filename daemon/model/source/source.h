// A source turns text into symbols and events. The model holds what it has learned about the text,
// and each stream holds an *input*: the text that is not yet a whole symbol.
#pragma once

#include "daemon/model/corpus.h"
#include "daemon/model/event.h"
#include "daemon/model/part.h"
#include "daemon/model/settings.h"
#include "daemon/model/values.h"

enum scan_mode {
    SCAN_TEXT,    // take from `text`
    SCAN_FLUSH,   // take what is held as whole
    SCAN_RELEASE, // give up the event that waits for more lines
    SCAN_DONE,
};

// One pass over some text. Its user frees `list`.
struct scan {
    enum scan_mode mode;
    struct span text; // what is left of it
    bool learn;       // whether the source may learn from it
    bool continues;   // the sequence has symbols already, so the text may end it
    // What `next` gives: some tokens, or from a keyed source one token and its event.
    struct token_list list;
    struct event event;
};

struct template_row {
    symbol_id id;
    struct span symbol;
    uint64_t count;
};
typedef ARRAY(struct template_row) template_rows;

struct source_ops {
    struct part_ops part;
    bool keyed;           // its events belong to many sequences at once
    bool numeric;         // its tokens are vectors, and its state is a `struct value_format`
    bool uses_model;      // `next` reads the source's state, and so must run where the model does
    bool lasting_numbers; // a symbol keeps its number when its count has faded

    // Returns its state, or NULL if a setting is refused. `vocab` is the model's.
    void *(*create)(const struct settings *settings, struct vocab *vocab, struct status *status);
    // An upper bound on what a text holds. It takes constant time, unless `closely`.
    struct amount (*estimate)(const void *state, struct span text, bool closely);

    // These three are for a source with templates, and otherwise NULL.
    // Appends a symbol as its template now reads.
    void (*describe)(const void *state, struct span symbol, byte_array *text);
    // Appends a row for each template, the commonest first.
    void (*list)(const void *state, template_rows *rows);
    // Takes in another model's templates, and sets what each of their symbols is in this one.
    void (*match)(void *state, const void *other, symbol_id *to);

    void *(*open)(void *state);
    void (*close)(void *input);
    // Has an input read the state again, where it keeps a copy. NULL if it keeps none.
    void (*refresh)(void *input, const void *state);
    // As `tokenizer_check`.
    bool (*check)(const void *input, size_t erase, struct span text, bool last,
                  struct status *status);
    // False once there is no more. What it gave before is no longer valid.
    bool (*next)(void *input, struct scan *scan);
    // Whether an event waits for more lines. For a keyed source.
    bool (*waits)(const void *input);
    // As `tokenizer_erase` and `tokenizer_peek`; NULL if held text is never taken back or
    // completed.
    size_t (*erase)(void *input, size_t characters);
    struct span (*peek)(const void *input, struct token_list *out);
    // Drops held text that may be part of the secret. False if that is a whole symbol, which is to
    // be learned first and then forgotten with its run.
    bool (*forget)(void *input, struct span secret);
    size_t (*input_bytes)(const void *input);
    void (*save_input)(const void *input, struct writer *writer);
    // Into a new input.
    void (*load_input)(void *input, struct reader *reader);
};

// A value of `tokens`: its source, its defaults, and what its symbols are like.
struct source_kind {
    const struct source_ops *ops;
    unsigned order;
    unsigned forgotten_holders; // symbols that `forget` may take, unasked, for holding its text
    double recency;
    bool watch;

    unsigned bytes_per_symbol; // of typical text
    bool characters;           // each symbol is one character or byte, with no space between them
    bool has_line_symbol;      // the end of a line is a symbol that separates runs
    bool whole_lines;          // each symbol is a line
    bool completed;            // symbols are looked up by their prefix
    bool fades_when_full;      // at the memory limit, it fades rather than refuses
};

const struct source_kind *source_kind_for(enum tokens tokens);

struct source {
    const struct source_kind *kind;
    const struct source_ops *ops;
    void *state;
};

// Adds a text to a corpus through a new input, learning nothing, in constant memory beside it. With
// `prefix`, the text may stop within a symbol, which then goes there.
void source_read(const struct source_ops *ops, void *input, struct span text, struct corpus *corpus,
                 byte_array *prefix);
// The same for a list, whose tokens get their own copy of the text.
void source_read_tokens(const struct source_ops *ops, void *input, struct span text,
                        struct token_list *out);
// Hands over the same tokens a few at a time, each list valid during the call only.
typedef void take_tokens_fn(void *out, const struct token_list *list);
void source_scan(const struct source_ops *ops, void *input, struct span text, take_tokens_fn *take,
                 void *out);
