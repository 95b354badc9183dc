// nextsym-journal. The daemon commits the cursor with the lines, and this keeps nothing of its own,
// so it may be ended at any moment and started again.
#include <err.h>
#include <getopt.h>
#include <stdio.h>

#include "client/journal/entries.h"
#include "nextsym.h"
#include "proto/codec/endpoint.h"

enum { BATCH_BYTES = 256 << 10, HISTORY_ENTRIES = 50000, EXIT_PASSING = 1, EXIT_LASTING = 2 };

struct settings {
    const char *endpoint, *model, *name, *directory;
    int system, drain;
};

static const char usage[] =
    "Usage: nextsym-journal [OPTION]...\n"
    "Feed the systemd journal to a log model, each entry exactly once.\n\n"
    "  -m, --model MODEL       the model, created if it is missing (journal)\n"
    "      --connect ENDPOINT  the daemon ($NEXTSYM_ENDPOINT, or the user's socket)\n"
    "      --system            use the system's daemon\n"
    "      --name NAME         the stream and producer; one for each journal (journal)\n"
    "      --directory DIR     read the journal files there, not this machine's\n"
    "      --drain             leave at the end of the journal\n\n"
    "Example: nextsym-journal --system --drain\n";

static struct settings settings_parse(int argc, char **argv)
{
    struct settings settings = {.model = "journal", .name = "journal"};
    const struct option options[] = {{"model", required_argument, NULL, 'm'},
                                     {"connect", required_argument, NULL, 'c'},
                                     {"name", required_argument, NULL, 'n'},
                                     {"directory", required_argument, NULL, 'd'},
                                     {"system", no_argument, &settings.system, 1},
                                     {"drain", no_argument, &settings.drain, 1},
                                     {"help", no_argument, NULL, 'h'},
                                     {0}};
    for (int letter; (letter = getopt_long(argc, argv, "m:h", options, NULL)) >= 0;) {
        if (letter == 'm')
            settings.model = optarg;
        else if (letter == 'c')
            settings.endpoint = optarg;
        else if (letter == 'n')
            settings.name = optarg;
        else if (letter == 'd')
            settings.directory = optarg;
        else if (letter == 'h')
            exit(fputs(usage, stdout) < 0);
        else if (letter)
            errx(EXIT_LASTING, "see `nextsym-journal --help`");
    }
    if (optind < argc)
        errx(EXIT_LASTING, "it takes only options; see `nextsym-journal --help`");
    if (settings.system && settings.endpoint)
        errx(EXIT_LASTING, "give only one of --connect and --system");
    return settings;
}

static void check_journal(int result)
{
    if (result < 0)
        errx(EXIT_PASSING, "cannot read the journal: %s", strerror(-result));
}

static const nextsym_value *checked(const nextsym *client, const nextsym_value *reply)
{
    if (!reply)
        errx(strcmp(nextsym_error_code(client), "bad_request") ? EXIT_PASSING : EXIT_LASTING, "%s",
             nextsym_error(client));
    return reply;
}

// One that is there may have any settings that suit a log.
static void open_model(nextsym *client, const char *model)
{
    if (!nextsym_create(client, model, "log") && strcmp(nextsym_error_code(client), "exists") != 0)
        checked(client, NULL);
    nextsym_begin(client, "info", model);
    const nextsym_value *info = checked(client, nextsym_call(client));
    if (strcmp(nextsym_text(nextsym_get(info, "tokens")), "log") != 0)
        errx(EXIT_LASTING, "the model \"%s\" is not a log model; name another with --model", model);
}

static void send_batch(nextsym *client, const struct settings *settings, sd_journal *journal,
                       struct span text)
{
    char *cursor = NULL;
    check_journal(sd_journal_get_cursor(journal, &cursor));
    nextsym_begin(client, "observe", settings->model);
    nextsym_put_string(client, "stream", settings->name);
    nextsym_put_bytes(client, "text", text.data, text.size);
    nextsym_put_string(client, "checkpoint", cursor);
    // What a power cut loses is lost with its checkpoint, and so is read again.
    nextsym_put_bool(client, "sync", settings->drain);
    free(cursor);
    checked(client, nextsym_call(client));
}

static void pump(nextsym *client, const struct settings *settings, sd_journal *journal)
{
    byte_array text = {0};
    do {
        text.count = 0;
        check_journal(entries_read(journal, &text, BATCH_BYTES));
        if (text.count)
            send_batch(client, settings, journal, bytes_span(&text));
        // Even a busy reader must take in news of rotated files, or it would hold them open.
        if (!settings->drain)
            check_journal(sd_journal_wait(journal, text.count ? 0 : UINT64_MAX));
    } while (text.count || !settings->drain);
    ARRAY_FREE(text);
}

int main(int argc, char **argv)
{
    struct settings settings = settings_parse(argc, argv);
    sd_journal *journal = NULL;
    check_journal(settings.directory ? sd_journal_open_directory(&journal, settings.directory, 0)
                                     : sd_journal_open(&journal, SD_JOURNAL_LOCAL_ONLY));
    nextsym *client = nextsym_open(settings.system ? SYSTEM_ENDPOINT : settings.endpoint);
    if (!client)
        err(EXIT_PASSING, "cannot make a connection");
    open_model(client, settings.model);
    const nextsym_value *place =
        checked(client, nextsym_resume(client, settings.model, settings.name));
    const char *cursor = nextsym_text(nextsym_get(place, "checkpoint"));
    check_journal(*cursor ? entries_seek_after(journal, cursor)
                          : entries_seek_last(journal, HISTORY_ENTRIES));
    pump(client, &settings, journal);
    sd_journal_close(journal);
    return nextsym_close(client) ? 0 : EXIT_PASSING;
}
