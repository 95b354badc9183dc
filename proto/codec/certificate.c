#include "proto/codec/certificate.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { MOST_LINES = 1000 };

// Takes the key from a line such as `    public-key = "..."`.
static void read_key(const char *line, const char *name, char key[KEY_CHARACTERS + 1])
{
    char found[16], text[KEY_CHARACTERS + 2];
    if (sscanf(line, " %15[a-z-] = %*1[\"']%41[]0-9a-zA-Z.:+=^!/*?&<>()[{}@%$#-]", found, text) ==
            2 &&
        strcmp(found, name) == 0 && strlen(text) == KEY_CHARACTERS)
        memcpy(key, text, KEY_CHARACTERS + 1);
}

bool certificate_read_public(const char *path, struct certificate *certificate,
                             struct status *status)
{
    *certificate = (struct certificate){0};
    FILE *file = fopen(path, "re");
    if (!file)
        return FAIL(status, BAD_REQUEST, "cannot read the certificate %s: %m", path);
    char line[256];
    for (int i = 0; i < MOST_LINES && fgets(line, sizeof line, file); i++) {
        read_key(line, "public-key", certificate->public_key);
        read_key(line, "secret-key", certificate->secret_key);
    }
    fclose(file);
    return certificate->public_key[0] ||
           FAIL(status, BAD_REQUEST, "%s is not a certificate: `nextsym keygen` makes one", path);
}

bool certificate_read_secret(const char *path, struct certificate *certificate,
                             struct status *status)
{
    char secret[PATH_MAX];
    snprintf(secret, sizeof secret, "%s_secret", path);
    if (!certificate_read_public(access(secret, F_OK) == 0 ? secret : path, certificate, status))
        return false;
    return certificate->secret_key[0] ||
           FAIL(status, BAD_REQUEST, "%s holds no secret key: put %s beside it", path, secret);
}

static bool create_file(const char *path, mode_t mode, const char *text, struct status *status)
{
    int file = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    if (file < 0)
        return FAIL(status, BAD_REQUEST, "cannot create %s: %m%s", path,
                    errno == EEXIST ? "; choose another name, or delete it first" : "");
    bool written = (dprintf(file, "%s", text) >= 0 && fsync(file) == 0) ||
                   FAIL(status, IO_ERROR, "cannot write %s: %m", path);
    close(file);
    if (!written)
        unlink(path);
    return written;
}

bool certificate_write(const char *path, const struct certificate *certificate,
                       struct status *status)
{
    char secret[PATH_MAX], text[256];
    snprintf(secret, sizeof secret, "%s_secret", path);
    int size =
        snprintf(text, sizeof text,
                 "#   ZeroMQ CURVE certificate\n\nmetadata\ncurve\n    public-key = \"%s\"\n",
                 certificate->public_key);
    if (!create_file(path, 0644, text, status))
        return false;
    snprintf(text + size, sizeof text - (size_t)size, "    secret-key = \"%s\"\n",
             certificate->secret_key);
    if (create_file(secret, 0600, text, status))
        return true;
    unlink(path);
    return false;
}
