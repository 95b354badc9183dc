#include "daemon/server/socket_access.h"

#include <grp.h>
#include <stdio.h>
#include <string.h>
#include <sys/acl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <systemd/sd-daemon.h>
#include <unistd.h>

// That of the first Unix socket from systemd, if it is open to its group.
static bool passed_group(gid_t *group)
{
    for (int i = 0, count = sd_listen_fds(false); i < count; i++) {
        struct sockaddr_un address = {0};
        socklen_t size = sizeof address - 1;
        struct stat about;
        if (getsockname(SD_LISTEN_FDS_START + i, (struct sockaddr *)&address, &size) == 0 &&
            address.sun_family == AF_UNIX && stat(address.sun_path, &about) == 0) {
            *group = about.st_gid;
            return about.st_mode & S_IWGRP;
        }
    }
    return false;
}

// Unlike `chown`, an access control list takes neither a privilege nor membership of the group.
static bool set_list(const char *path, const gid_t *groups, size_t count)
{
    char text[128] = "u::rw-,g::---,m::rw-,o::---";
    for (size_t i = 0, at = strlen(text); i < count; i++, at = strlen(text))
        snprintf(text + at, sizeof text - at, ",g:%u:rw-", groups[i]);
    acl_t list = acl_from_text(text);
    bool set = list && acl_set_file(path, ACL_TYPE_ACCESS, list) == 0;
    if (list)
        acl_free(list);
    return set;
}

bool socket_access_set(const char *path, const char *group)
{
    gid_t groups[2];
    size_t count = passed_group(&groups[0]);
    const struct group *named = group ? getgrnam(group) : NULL;
    if (named && !(count && groups[0] == named->gr_gid))
        groups[count++] = named->gr_gid;
    if (count == 0)
        return chmod(path, 0600) == 0;
    if (count == 1 && (groups[0] == getegid() || chown(path, (uid_t)-1, groups[0]) == 0))
        return chmod(path, 0660) == 0;
    return set_list(path, groups, count);
}
