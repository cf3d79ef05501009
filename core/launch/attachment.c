/* CPU times come from /proc, where a child's move to its parent when that waits for it. */
#include "launch/attachment.h"

#include "base/clock.h"

#define LOOK_INTERVAL (50 * SKOPA_MILLISECOND)

static struct family_time read_family(int32_t root, skopa_proc_ids *members)
{
    struct family_time sum = {0};
    skopa_proc_list_family(root, members);
    for (size_t i = 0; i < members->count; i++) {
        skopa_proc_stat stat;
        if (!skopa_proc_read_stat(members->items[i], 0, &stat))
            continue;
        sum.user += stat.user_time + stat.children_time - stat.children_kernel_time;
        sum.kernel += stat.kernel_time + stat.children_kernel_time;
    }
    return sum;
}

void attachment_begin(struct attachment *attachment, const struct target *target, pid_t supervisor,
                      uint64_t duration)
{
    *attachment = (struct attachment){.target = target, .supervisor = supervisor};
    attachment->before = read_family(target->pid, &attachment->members);
    attachment->deadline = duration ? clock_now() + duration : UINT64_MAX;
}

void attachment_look(struct attachment *attachment, struct ending *ending)
{
    uint64_t now = clock_now();
    if (now >= attachment->deadline)
        attachment_end(attachment, DETACHED_BY_DURATION, ending);
    if (now - attachment->looked_at < LOOK_INTERVAL)
        return;
    attachment->looked_at = now;
    if (getppid() != attachment->supervisor)
        attachment_end(attachment, DETACHED_BY_SIGNAL, ending);
    if (target_has_ended(attachment->target))
        attachment_end(attachment, DETACHED_BY_EXIT, ending);
}

/* An orphan takes all its time out of the sum. */
static bool has_lost_member(const skopa_proc_ids *before, const skopa_proc_ids *now)
{
    for (size_t i = 0; i < before->count; i++) {
        size_t at = 0;
        while (at < now->count && now->items[at] != before->items[i])
            at++;
        if (at == now->count && getpgid(before->items[i]) >= 0)
            return true;
    }
    return false;
}

void attachment_end(const struct attachment *attachment, enum detachment cause,
                    struct ending *ending)
{
    if (atomic_load(&ending->ended))
        return;
    skopa_proc_ids members = {0};
    struct family_time before = attachment->before;
    struct family_time after = read_family(attachment->target->pid, &members);
    ending->has_times = !target_has_ended(attachment->target) && after.user >= before.user &&
                        after.kernel >= before.kernel &&
                        !has_lost_member(&attachment->members, &members);
    ending->user_time = after.user - before.user;
    ending->kernel_time = after.kernel - before.kernel;
    SKOPA_ARRAY_FREE(&members);
    ending_detach(ending, cause);
}

void attachment_free(struct attachment *attachment)
{
    SKOPA_ARRAY_FREE(&attachment->members);
}
