/* File systems, from the mount table alone: a mount point may be dead, so none is ever touched. */
#include "hardware/machine.h"
#include "io/file.h"
#include "io/mount_table.h"

#include <stdlib.h>

static const char local_types[] = "ext2 ext3 ext4 xfs btrfs zfs f2fs bcachefs jfs";
static const char network_types[] =
    "nfs nfs4 lustre gpfs beegfs ceph cifs smb3 panfs wekafs dvs pvfs2 afs gfs2 ocfs2 "
    "fuse.glusterfs fuse.ceph-fuse fuse.daos";

struct mount {
    const char *point, *source, *type, *options;
};

/* Automounted homes and the scratch space of jobs come and go with their users. */
static bool is_private(struct text point)
{
    return text_starts(point, "/home/") || text_starts(point, "/run/") ||
           text_starts(point, "/var/lib/kubelet/") || text_starts(point, "/var/lib/docker/") ||
           text_starts(point, "/var/spool/slurm");
}

/* Reads a line of mountinfo or of mounts. False for one that is left out. */
static bool parse_mount(struct store *store, struct text line, bool info, struct mount *mount)
{
    struct mount_row row;

    if (!mount_row_parse(line, info, &row))
        return false;
    *mount = (struct mount){mount_unescape(store, row.point), mount_unescape(store, row.source),
                            atom(store, row.type), atom(store, row.options)};
    /* A bind mount has another root; so has a btrfs subvolume that serves as the system's. */
    return (text_is(row.root, "/") || text_is(row.point, "/")) && !is_private(row.point) &&
           (text_among(row.type, local_types) || text_among(row.type, network_types));
}

static const char *option_of(struct store *store, const struct mount *mount, const char *prefix)
{
    struct text option;

    for (struct text rest = text_of(mount->options); text_split(&rest, ',', &option);)
        if (text_starts(option, prefix))
            return as_string(store, text_from(option, strlen(prefix)));
    return NULL;
}

/* Lustre names its network in the source, as in 10.0.0.1@o2ib1:/scratch. */
static const char *transport_of(struct store *store, const struct mount *mount)
{
    const char *at = string_is(mount->type, "lustre") ? strchr(mount->source, '@') : NULL;
    size_t len = at ? strcspn(at + 1, ":,") : 0;

    while (len && is_digit(at[len]))
        len--;
    return len ? as_string(store, (struct text){at + 1, len}) : option_of(store, mount, "proto=");
}

/* The size of the block device, which sysfs gives in sectors of 512 bytes. */
static const char *size_of(struct store *store, const char *root, const char *device)
{
    SCOPED char *real = root[0] || device[0] != '/' ? NULL : realpath(device, NULL);
    const char *name = strrchr(real ? real : device, '/');
    SCOPED struct buffer path = {0};
    SCOPED struct buffer text = {0};
    uint64_t sectors;

    if (!name || !text_starts(text_of(device), "/dev/"))
        return NULL;
    put_format(&path, "%s/sys/class/block%s/size", root, name);
    return read_small_file(buffer_string(&path), &text) &&
                   text_to_u64(text_trim(buffer_text(&text)), &sectors)
               ? as_unsigned(store, sectors * 512)
               : NULL;
}

static void add_mount(struct machine *machine, const char *root, const struct mount *mount,
                      uint32_t id)
{
    struct store *store = machine->store;
    const char *type = atom_of(store, "filesystem");
    const char *source = as_string(store, text_of(mount->source));
    bool local = text_among(text_of(mount->type), local_types);
    SCOPED struct attr_list attrs = {0};

    attr_add(store, &attrs, "name", as_string(store, text_of(mount->point)));
    attr_add(store, &attrs, "fstype", as_string(store, text_of(mount->type)));
    attr_add(store, &attrs, "source", local ? NULL : source);
    attr_add(store, &attrs, "transport", transport_of(store, mount));
    uint32_t index = draft_add(&machine->draft, 0, type, id, attrs_take(store, &attrs));

    machine_own(machine, index, "device", local ? source : NULL);
    machine_own(machine, index, "size", local ? size_of(store, root, mount->source) : NULL);
    hold_add_ids(&machine->allowed, type, idset_run(store, id, 1));
}

static int by_point(const void *a, const void *b)
{
    return strcmp(((const struct mount *)a)->point, ((const struct mount *)b)->point);
}

void machine_add_mounts(struct machine *machine)
{
    const char *root = machine_root(machine);
    SCOPED VECTOR(struct mount) mounts = {0};
    SCOPED struct buffer path = {0};
    SCOPED struct buffer table = {0};
    struct mount mount;
    struct text line;

    if (!root)
        return;
    put_format(&path, "%s/proc/%s", root, machine->source ? "mounts" : "self/mountinfo");
    if (!read_small_file(buffer_string(&path), &table))
        return;
    for (struct text rest = buffer_text(&table); text_split(&rest, '\n', &line);) {
        size_t i = 0;

        if (!parse_mount(machine->store, line, !machine->source, &mount))
            continue;
        /* A later mount hides one at its point, and a source's second mount is a bind. */
        while (i < mounts.len && mounts.at[i].point != mount.point &&
               mounts.at[i].source != mount.source)
            i++;
        if (i == mounts.len)
            PUSH(mounts, mount);
        else if (mounts.at[i].point == mount.point)
            mounts.at[i] = mount;
    }
    SORT(mounts, by_point);
    for (size_t i = 0; i < mounts.len; i++)
        add_mount(machine, root, &mounts.at[i], (uint32_t)i);
}
