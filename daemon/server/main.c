#include <malloc.h>
#include <signal.h>
#include <stdio.h>
#include <sys/stat.h>

#include "daemon/server/connections.h"
#include "daemon/server/report.h"
#include "daemon/server/server.h"

enum { EXIT_BAD_SETTINGS = 2 };

static void prepare_process(void)
{
    umask(077);
    // A closed log, or a file past its size limit, is an error to handle rather than die of.
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    // If it were inherited as ignored, the outcome of a snapshot would be lost.
    signal(SIGCHLD, SIG_DFL);
    // With an arena each, every thread of the pool would keep the memory of its largest task.
    mallopt(M_ARENA_MAX, 2);
    // Left to adapt, these rise until large tables come from the heap, and leave holes there.
    mallopt(M_MMAP_THRESHOLD, 4 << 20);
    mallopt(M_TRIM_THRESHOLD, 8 << 20);
    connections_reserve();
}

static int act(const struct settings *settings, struct keys *keys, char **argv,
               struct status *status)
{
    if (settings->action == ACTION_HELP) {
        settings_print_help();
    } else if (settings->action == ACTION_VERSION) {
        puts("nextsymd " NEXTSYM_VERSION);
    } else if (!keys_read(keys, settings, status)) {
        return EXIT_BAD_SETTINGS;
    } else if (settings->action == ACTION_CHECK) {
        settings_print(settings);
    } else {
        prepare_process();
        return server_run(settings, keys, argv, status) ? EXIT_SUCCESS : EXIT_FAILURE;
    }
    return EXIT_SUCCESS;
}

int main(int argc, char **argv)
{
    (void)argc;
    struct settings settings;
    struct keys keys = {0};
    struct status status;
    int result = settings_read(&settings, argv, &status) ? act(&settings, &keys, argv, &status)
                                                         : EXIT_BAD_SETTINGS;
    if (result != EXIT_SUCCESS)
        report(LOG_ERR, "%s", status.message);
    keys_free(&keys);
    settings_free(&settings);
    return result;
}
