// Cuts an input file into chunks, each the contents of one request, and parses them into records.
// A new format is one `struct input_format`, in a file of its own.
#pragma once

#include "client/cli/reader/input_file.h"

// One observation. What a format does not give is empty.
struct record {
    struct span symbol;
    const double *values; // instead of a symbol
    size_t value_count;
    struct span label; // its hidden state
    uint64_t line;     // in its file, from 1
    double time;       // in seconds since 1970; 0 if it is not known
    bool missing;      // the symbol only stands for an observation that was not made
};

// Records in a row that belong to one sequence. One without records is there to end it.
struct run {
    struct span key;   // empty if the sequence has none
    uint32_t sequence; // its number in the input, from 0
    size_t count;
    uint64_t line;     // where the sequence starts
    uint64_t position; // of the first record, in the sequence
};

// Zeroed, it is empty.
struct chunk {
    byte_array text;                // as it was read
    uint64_t first_line, last_line; // of `text` in its file, from 1
    ARRAY(struct record) records;   // which point into the chunk
    ARRAY(struct run) runs;         // if the format has several sequences in a chunk
    bool by_key;        // each run continues its key's; otherwise it ends the one before
    bool ends_sequence; // after its last record; or by key, after each run
    bool last;          // of its file
    bool reordered;     // the records are from anywhere in the input, not from `text`
    bool withheld;      // there is nothing to send until more has been read

    double_array values;
    ARRAY(char *) blocks; // of `chunk_keep`
    size_t room, kept;    // bytes that the last block has left, and that all hold
    char *free_space;
};

struct input_reader;

struct input_format {
    // How many bytes at the start of `text` make the next chunk; 0 to wait for more, unless the
    // file has ended. `blocked` says that no more can be read at once.
    size_t (*cut)(const struct input_reader *reader, struct span text, bool blocked);
    // Adds the chunk's records. NULL if the model's own tokenizer finds the symbols in the text.
    bool (*parse)(struct input_reader *reader, struct chunk *chunk, struct status *status);
    // Optional. Whether records of earlier text are due, in a chunk without text.
    bool (*has_backlog)(const struct input_reader *reader);
    // For a format that is made for one input, which may be several files.
    void *state;
    void (*free_state)(void *state);
    bool drops_last_line_ends;
};

// Accepts NULL.
void format_free(struct input_format *format);

// Text, cut after a line end. Part of a line goes too if input would block, or if it is long.
extern const struct input_format text_format;
// The same without the line ends that close a file.
extern const struct input_format unended_text_format;
// Text in whole lines, unless one is very long.
extern const struct input_format whole_lines_format;
// `symbol<TAB>state` lines, where an empty line ends a sequence.
extern const struct input_format labelled_format;

enum { LONG_LINE_BYTES = 1 << 20 }; // past any symbol; no format waits for the end of such a line

struct input_reader {
    const struct input_format *format;
    struct input_file file;
    size_t taken;   // bytes of `file.text` that have gone into chunks
    uint64_t line;  // of the next byte
    char last_byte; // that was taken
    bool finished;  // the last chunk was taken
};

// As `input_open`. Close it even if this fails.
bool reader_open(struct input_reader *reader, const struct input_format *format, const char *path,
                 const char *encoding, struct status *status);
// Takes over an input that is open.
void reader_adopt(struct input_reader *reader, const struct input_format *format,
                  const struct input_file *file);
void reader_close(struct input_reader *reader);
// Reads once, as `input_read` does.
bool reader_fill(struct input_reader *reader, struct status *status);
// What was read, and is in no chunk yet.
struct span reader_pending(const struct input_reader *reader);
// Drops that, and ends the file here.
void reader_stop(struct input_reader *reader);

// Whether a chunk is ready, and its size in bytes. Only a file's last, or a backlog's, is empty.
bool reader_cut(const struct input_reader *reader, bool blocked, size_t *size);
// Replaces `chunk` with that many bytes, and parses them. A size of 0 is always allowed.
bool reader_take(struct input_reader *reader, size_t size, struct chunk *chunk,
                 struct status *status);
// A copy that lasts as long as the chunk.
struct span chunk_keep(struct chunk *chunk, struct span text);
size_t chunk_bytes(const struct chunk *chunk);
// Leaves it empty.
void chunk_free(struct chunk *chunk);
