// nextsym-journal. The daemon commits the cursor with the lines, and this keeps nothing of its own,
// so it may be ended at any moment and started again.
#include <err.h>
#include <stdio.h>

#include "client/journal/entries.h"
#include "common/base/arguments.h"
#include "nextsym.h"
#include "proto/codec/endpoint.h"

enum { BATCH_BYTES = 256 << 10, HISTORY_ENTRIES = 50000, EXIT_TEMPORARY = 1, EXIT_PERMANENT = 2 };

struct journal_options {
    const char *endpoint, *model, *name, *directory;
    bool system, drain;
};

static const char usage[] =
    "Usage: nextsym-journal [OPTION]...\n"
    "Feed the systemd journal to a log model, each entry exactly once.\n\n"
    "  -m, --model MODEL       the model, created if it is missing (journal)\n"
    "      --connect ENDPOINT  the daemon ($NEXTSYM_ENDPOINT, or the user's socket)\n"
    "      --system            use the system's daemon\n"
    "      --name NAME         the stream and producer; one for each journal (journal)\n"
    "      --directory DIR     read the journal files there, not this machine's\n"
    "      --drain             leave at the end of the journal\n"
    "  -h, --help              show this help\n"
    "      --version           show the version\n\n"
    "Example: nextsym-journal --system --drain\n";

static const struct option_syntax syntax[] = {
    {"model", OPTION_VALUE, 'm'},   {"connect", OPTION_VALUE, 0}, {"name", OPTION_VALUE, 0},
    {"directory", OPTION_VALUE, 0}, {"system", OPTION_FLAG, 0},   {"drain", OPTION_FLAG, 0},
    {"help", OPTION_FLAG, 'h'},     {"version", OPTION_FLAG, 0},
};

static struct journal_options options_parse(char **argv)
{
    struct arguments arguments;
    struct status status;
    if (!arguments_parse(&arguments, "nextsym-journal", argv, syntax, COUNT_OF(syntax), &status))
        errx(EXIT_PERMANENT, "%s", status.message);
    if (arguments_value(&arguments, "help", NULL))
        exit(fputs(usage, stdout) < 0);
    if (arguments_value(&arguments, "version", NULL))
        exit(puts("nextsym-journal " NEXTSYM_VERSION) < 0);
    if (arguments.operand_count)
        errx(EXIT_PERMANENT, "it takes only options; see `nextsym-journal --help`");
    struct journal_options options = {.endpoint = arguments_value(&arguments, "connect", NULL),
                                      .model = arguments_value(&arguments, "model", "journal"),
                                      .name = arguments_value(&arguments, "name", "journal"),
                                      .directory = arguments_value(&arguments, "directory", NULL),
                                      .system = arguments_value(&arguments, "system", NULL),
                                      .drain = arguments_value(&arguments, "drain", NULL)};
    arguments_free(&arguments);
    if (options.system && options.endpoint)
        errx(EXIT_PERMANENT, "give only one of --connect and --system");
    return options;
}

static void check_journal(int result)
{
    if (result < 0)
        errx(EXIT_TEMPORARY, "cannot read the journal: %s", strerror(-result));
}

static const nextsym_value *checked(const nextsym *client, const nextsym_value *reply)
{
    if (!reply)
        errx(strcmp(nextsym_error_code(client), "bad_request") ? EXIT_TEMPORARY : EXIT_PERMANENT,
             "%s", nextsym_error(client));
    return reply;
}

// An existing model may have any settings, provided that its tokenizer is `log`.
static void open_model(nextsym *client, const char *model)
{
    if (!nextsym_create(client, model, "log") && strcmp(nextsym_error_code(client), "exists") != 0)
        checked(client, NULL);
    nextsym_begin(client, "info", model);
    const nextsym_value *info = checked(client, nextsym_call(client));
    if (strcmp(nextsym_text(nextsym_get(info, "tokens")), "log") != 0)
        errx(EXIT_PERMANENT, "the model \"%s\" is not a log model; name another with --model",
             model);
}

// False if the daemon had its number already: it was resent, or another feed has the same name.
static bool send_batch(nextsym *client, const struct journal_options *options, const char *cursor,
                       struct span text)
{
    nextsym_begin(client, "observe", options->model);
    nextsym_put_string(client, "stream", options->name);
    nextsym_put_bytes(client, "text", text.data, text.size);
    nextsym_put_string(client, "checkpoint", cursor);
    // A power cut loses unsynced entries together with their checkpoint, so they are read again.
    nextsym_put_bool(client, "sync", options->drain);
    return !nextsym_bool(nextsym_get(checked(client, nextsym_call(client)), "duplicate"));
}

// Even a busy reader must call this to notice rotated files, or it would hold them open.
static void await_entries(struct journal_place *place, uint64_t microseconds)
{
    int change = sd_journal_wait(place->journal, microseconds);
    check_journal(change == SD_JOURNAL_INVALIDATE ? place_refresh(place) : change);
}

static struct journal_place open_journal(const char *directory)
{
    struct journal_place place = {0};
    check_journal(directory ? sd_journal_open_directory(&place.journal, directory, 0)
                            : sd_journal_open(&place.journal, SD_JOURNAL_LOCAL_ONLY));
    if (!directory)
        check_journal(sd_id128_get_boot(&place.boot));
    return place;
}

static bool send_entries(nextsym *client, const struct journal_options *options,
                         struct journal_place *place)
{
    byte_array text = {0};
    bool in_step;
    do {
        text.count = 0;
        check_journal(entries_read(place, &text, BATCH_BYTES));
        in_step = !text.count || send_batch(client, options, place->cursor, bytes_span(&text));
        if (!options->drain)
            await_entries(place, text.count ? 0 : UINT64_MAX);
    } while (in_step && (text.count || !options->drain));
    ARRAY_FREE(text);
    return in_step;
}

// Goes on from the daemon's checkpoint. True once it has drained the journal, and false if the
// checkpoint must be read again.
static bool feed(nextsym *client, const struct journal_options *options)
{
    struct journal_place place = open_journal(options->directory);
    open_model(client, options->model);
    const nextsym_value *resumed =
        checked(client, nextsym_resume(client, options->model, options->name));
    const char *cursor = nextsym_text(nextsym_get(resumed, "checkpoint"));
    check_journal(place_start(&place, cursor, HISTORY_ENTRIES));
    bool drained = send_entries(client, options, &place);
    place_free(&place);
    return drained;
}

int main(int argc, char **argv)
{
    (void)argc;
    struct journal_options options = options_parse(argv);
    nextsym *client = nextsym_open(options.system ? SYSTEM_ENDPOINT : options.endpoint);
    if (!client)
        err(EXIT_TEMPORARY, "cannot make a connection");
    while (!feed(client, &options))
        continue;
    return nextsym_close(client) ? 0 : EXIT_TEMPORARY;
}
