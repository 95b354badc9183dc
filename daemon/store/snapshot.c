#include "daemon/store/snapshot.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "daemon/store/framing.h"

enum { CHILD_FILE = 3, WRITEBACK_BYTES = 256 << 10 };

struct output {
    int file, error;
    struct framer framer;
};

static void output_write(struct output *output, struct span bytes, uint64_t position)
{
    if (output->error)
        return;
    uint64_t offset = HEADER_BYTES + position;
    if (!file_write(output->file, bytes, offset))
        output->error = errno;
    // Left to pile up until the final sync, these pages would hold up the log's syncs.
    if (bytes.size >= WRITEBACK_BYTES)
        sync_file_range(output->file, (off_t)offset, (off_t)bytes.size, SYNC_FILE_RANGE_WRITE);
}

static void output_piece(void *context, struct span piece)
{
    struct output *output = context;
    output_write(output, piece, output->framer.position + FRAME_BYTES + output->framer.size);
    framer_add(&output->framer, piece);
}

int snapshot_write(int file, const struct snapshot *snapshot)
{
    struct output output = {.file = file, .framer = framer_new()};
    struct inspection inspection = {.purges = &snapshot->purges};
    struct writer writer = {.sink = output_piece,
                            .context = &output,
                            .inspect = snapshot->purges.count ? purge_inspect : NULL,
                            .inspector = &inspection};
    struct file_header header = {.start = snapshot->position, .format = STORAGE_FORMAT};
    framer_begin(&output.framer, 0);
    for (size_t at = 0; !output.error && engine_save_record(snapshot->engine, &at, &writer);) {
        writer_flush(&writer);
        output_write(&output, framer_finish(&output.framer), header.end);
        header.end += FRAME_BYTES + output.framer.size;
        framer_begin(&output.framer, header.end);
        inspection = (struct inspection){.purges = &snapshot->purges};
    }
    if (!output.error && !file_header_write(file, FILE_SNAPSHOT, header))
        output.error = errno;
    ARRAY_FREE(writer.bytes);
    framer_free(&output.framer);
    return output.error;
}

// The child keeps no socket open and dies with its parent, so a new daemon can start at once.
static int run_child(pid_t parent, int file, const struct snapshot *snapshot)
{
    if (dup2(file, CHILD_FILE) < 0)
        return errno;
    closefrom(CHILD_FILE + 1);
    if (prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || getppid() != parent)
        return ECANCELED;
    return snapshot_write(CHILD_FILE, snapshot);
}

pid_t snapshot_fork(int file, const struct snapshot *snapshot)
{
    // A signal sent to the whole group must neither stop the child nor run our handlers there.
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    pid_t parent = getpid(), child = fork();
    if (child == 0)
        _exit(run_child(parent, file, snapshot));
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return child;
}

int snapshot_wait(pid_t child)
{
    int status;
    if (TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) < 0)
        return errno;
    return WIFEXITED(status) ? WEXITSTATUS(status) : ECANCELED;
}
