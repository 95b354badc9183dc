// `alerts`, `configure` and `skip`: the history of a model's alerts, and what it alerts on.
#include "daemon/engine/alert_codec.h"
#include "daemon/engine/ops/handlers.h"
#include "daemon/model/alerts/alert_history.h"
#include "daemon/model/alerts/mutes.h"
#include "daemon/model/detector/policy_part.h"

static bool check_watches(struct task *task)
{
    return task->model->history ||
           FAIL(&task->status, BAD_REQUEST,
                "the model %s was created without `watch`, so it has no alerts",
                quote(task->request.model).text);
}

// The alert may be one that was never stored, so the record carries its signature.
static bool find_signature(struct task *task, uint64_t *signature)
{
    uint64_t number = (uint64_t)task->request.number;
    struct alert alert;
    if (task->replayed)
        *signature = read_uint(&task->resolved);
    else if (alert_history_after(task->model->history, number - 1, &alert) &&
             alert.number == number)
        *signature = alert.signature;
    else
        return FAIL(&task->status, NOT_FOUND, "the model %s keeps no alert %llu",
                    quote(task->request.model).text, (unsigned long long)number);
    return *signature || FAIL(&task->status, BAD_REQUEST,
                              "alert %llu shows nothing that could be taken as normal",
                              (unsigned long long)number);
}

static bool check_change(struct task *task, uint64_t *signature)
{
    const struct request *request = &task->request;
    const struct mutes *mutes = task->model->mutes;
    if (request->accept != GIVEN(request, number))
        return FAIL(&task->status, BAD_REQUEST, "`accept` and `number` go together");
    if (request->accept && !find_signature(task, signature))
        return false;
    if (!GIVEN(request, mute) || mutes_have(mutes, request->mute))
        return true;
    if (mutes->list.count == MOST_MUTES)
        return FAIL(&task->status, TOO_LARGE, "a model has at most %d mutes: join or remove some",
                    MOST_MUTES);
    return mute_check(request->mute, "mute", &task->status) &&
           task_reserve_growth(task, mute_bytes(request->mute));
}

static bool change(struct task *task)
{
    const struct request *request = &task->request;
    struct model *model = task->model;
    uint64_t signature = 0;
    if (!check_change(task, &signature))
        return false;
    struct writer resolved = {0};
    write_uint(&resolved, signature);
    bool committed =
        journal_commit(task, (struct change){OP_alerts, .resolved = bytes_span(&resolved.bytes)});
    ARRAY_FREE(resolved.bytes);
    if (!committed)
        return false;
    if (signature)
        policy_accept(model->policy, signature);
    mutes_remove(model->mutes, request->unmute);
    if (GIVEN(request, mute))
        mutes_add(model->mutes, request->mute);
    catalog_account(task->engine, task->entry);
    return true;
}

static void list_alerts(struct task *task)
{
    const struct request *request = &task->request;
    const struct alert_history *history = task->model->history;
    struct list list = {0};
    struct alert alert = {.number = (uint64_t)request->after};
    while ((!GIVEN(request, k) || list.count < (size_t)request->k) &&
           alert_history_after(history, alert.number, &alert))
        if (alert.severity >= request->severity &&
            (!GIVEN(request, since) || (double)alert.time >= request->since * 1000))
            alert_pack(&alert, list_item(&list));
    pack_list(REPLY(task, "alerts"), &list);
    pack_uint(REPLY(task, "latest"), alert_history_latest(history));
    pack_uint(REPLY(task, "dropped"), alert_history_dropped(history));
    // Otherwise a power cut could give the number of a delivered alert to another.
    if (list.count)
        journal_await_if_able(task);
    packer_free(&list.items);
}

enum task_state op_alerts(struct task *task)
{
    const struct request *request = &task->request;
    bool changes =
        request->accept || GIVEN(request, number) || GIVEN(request, mute) || GIVEN(request, unmute);
    if (!check_watches(task) || (changes && !change(task)))
        return TASK_DONE;
    if (!changes)
        list_alerts(task);
    pack_array(REPLY(task, "mutes"), task->model->mutes->list.count);
    ARRAY_EACH (mute, task->model->mutes->list)
        pack_symbol(&task->packer, bytes_span(&mute->source));
    return TASK_DONE;
}

enum task_state op_configure(struct task *task)
{
    if (check_watches(task) && journal_commit(task, (struct change){.op = OP_configure}))
        task->model->settings.budget = task->request.budget;
    return TASK_DONE;
}

enum task_state op_skip(struct task *task)
{
    if (check_watches(task))
        alert_history_skip(task->model->history, (uint64_t)task->request.number);
    return TASK_DONE;
}
