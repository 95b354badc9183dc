#include "daemon/engine/ops/feed.h"

#include "daemon/engine/watch/watch.h"

static void publish(void *context, struct span alert)
{
    const struct task *task = context;
    task->engine->publish(task->engine->publish_context, task->request.model, alert);
}

struct intake intake_of(struct task *task, struct stream *stream, bool learn)
{
    return (struct intake){.model = task->model,
                           .stream = stream,
                           .request = &task->request,
                           .now = task->now,
                           .learn = learn,
                           .publish = task->engine->publish && !task->replayed ? publish : NULL,
                           .context = task};
}

void reply_alerts(struct task *task, const struct report *report)
{
    if (!task->model->watcher)
        return;
    pack_list(REPLY(task, "alerts"), &report->alerts);
    pack_uint(REPLY(task, "collapsed"), report->collapsed);
    pack_bool(REPLY(task, "warm"), watcher_warm(task->model->watcher));
}
