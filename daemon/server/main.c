#include <malloc.h>
#include <signal.h>
#include <stdio.h>
#include <sys/stat.h>

#include "daemon/server/connections.h"
#include "daemon/server/diagnostics.h"
#include "daemon/server/server.h"

enum { EXIT_BAD_SETTINGS = 2 };

static void prepare_process(void)
{
    umask(077);
    // A closed standard error, or a file past its size limit, is an error to handle rather than die
    // of.
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    // If it were inherited as ignored, the outcome of a snapshot would be lost.
    signal(SIGCHLD, SIG_DFL);
    // With an arena each, every thread of the pool would keep the memory of its largest task.
    mallopt(M_ARENA_MAX, 2);
    // Otherwise the loop would have to join up all the small blocks that a thread has freed.
    mallopt(M_MXFAST, 0);
    // Left to adapt, these rise until large tables come from the heap, and leave holes there.
    mallopt(M_MMAP_THRESHOLD, 4 << 20);
    mallopt(M_TRIM_THRESHOLD, 8 << 20);
    connections_reserve();
}

static int act(const struct config *config, struct keys *keys, char **argv, struct status *status)
{
    if (config->action == ACTION_HELP) {
        config_print_help();
    } else if (config->action == ACTION_VERSION) {
        puts("nextsymd " NEXTSYM_VERSION);
    } else if (!keys_read(keys, config, status)) {
        return EXIT_BAD_SETTINGS;
    } else if (config->action == ACTION_CHECK) {
        config_print(config);
    } else {
        prepare_process();
        return server_run(config, keys, argv, status) ? EXIT_SUCCESS : EXIT_FAILURE;
    }
    return EXIT_SUCCESS;
}

int main(int argc, char **argv)
{
    (void)argc;
    struct config config;
    struct keys keys = {0};
    struct status status;
    int result = config_read(&config, argv, &status) ? act(&config, &keys, argv, &status)
                                                     : EXIT_BAD_SETTINGS;
    if (result != EXIT_SUCCESS)
        diagnostic_print(LOG_ERR, "%s", status.message);
    keys_free(&keys);
    config_free(&config);
    return result;
}
