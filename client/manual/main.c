// A tool of the build; it is not installed.
#include "client/cli/reader/input_file.h"
#include "client/manual/manual.h"

// The page with its reference up to date, for free(); NULL on failure.
static char *read_page(const char *path)
{
    byte_array text = {0};
    struct status status;
    char *page = NULL;
    size_t size = 0;
    if (input_read_all(path, NULL, &text, &status)) {
        ARRAY_PUSH(text, '\0');
        FILE *memory = open_memstream(&page, &size);
        reference_refresh(text.items, memory);
        fclose(memory);
    } else {
        fprintf(stderr, "%s\n", status.message);
    }
    ARRAY_FREE(text);
    return page;
}

static bool run(int argc, char **argv, char *page)
{
    if (argc == 2 && strcmp(argv[1], "bash") == 0)
        completion_bash(stdout);
    else if (argc == 2 && strcmp(argv[1], "zsh") == 0)
        completion_zsh(stdout);
    else if (page && argc == 5 && strcmp(argv[1], "scdoc") == 0)
        scdoc_write(page, argv[3], argv[4], stdout);
    else if (page && argc == 3 && strcmp(argv[1], "update") == 0)
        return freopen(argv[2], "w", stdout) && fputs(page, stdout) >= 0;
    else
        return false;
    return true;
}

int main(int argc, char **argv)
{
    char *page = argc > 2 ? read_page(argv[2]) : NULL;
    bool ok = run(argc, argv, page) && fflush(stdout) == 0;
    if (!ok)
        fputs("usage: nextsym-manual bash | zsh | update PAGE | scdoc PAGE NAME SUMMARY\n", stderr);
    free(page);
    return !ok;
}
