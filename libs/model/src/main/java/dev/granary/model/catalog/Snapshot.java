package dev.granary.model.catalog;

import dev.granary.model.catalog.CatalogObject.Namespace;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.model.redo.Change;
import dev.granary.model.redo.RedoRecord;
import dev.granary.model.security.Securable;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.pcollections.HashTreePMap;
import org.pcollections.PMap;

/**
 * The whole catalog at one SCN. Snapshots share structure, so a change costs in proportion to itself.
 *
 * @param schemaVersion rises with every change that can alter the meaning of a statement
 */
public record Snapshot(
        long epoch,
        long scn,
        long schemaVersion,
        PMap<ObjectName, Long> tableIds,
        PMap<Long, Table> tables,
        PMap<Namespace, PMap<ObjectName, CatalogObject>> objects,
        PMap<String, User> users,
        Space space) {
    public static final Snapshot EMPTY = new Snapshot(
            1,
            0,
            0,
            HashTreePMap.empty(),
            HashTreePMap.empty(),
            HashTreePMap.singleton(
                    Namespace.TABLESPACE, HashTreePMap.singleton(Tablespace.USERS.name(), Tablespace.USERS)),
            HashTreePMap.empty(),
            Space.INITIAL);

    public Optional<Table> table(ObjectName name) {
        return Optional.ofNullable(tableIds.get(name)).map(tables::get);
    }

    public Optional<View> view(ObjectName name) {
        return object(Namespace.RELATION, name, View.class);
    }

    /** Empty also where the name is that of another kind of object. */
    public <T extends CatalogObject> Optional<T> object(Namespace namespace, ObjectName name, Class<T> kind) {
        return Optional.ofNullable(named(namespace).get(name))
                .filter(kind::isInstance)
                .map(kind::cast);
    }

    public <T extends CatalogObject> Stream<T> objects(Namespace namespace, Class<T> kind) {
        return named(namespace).values().stream().filter(kind::isInstance).map(kind::cast);
    }

    /** What a user owns besides tables. */
    public Stream<CatalogObject> objectsOf(String schema) {
        return objects.values().stream()
                .flatMap(named -> named.values().stream())
                .filter(object -> object.name().schema().equals(schema) && !(object instanceof ObjectGrants));
    }

    public boolean isNameInUse(ObjectName name) {
        return isNameInUse(Namespace.RELATION, name);
    }

    public boolean isNameInUse(Namespace namespace, ObjectName name) {
        return (namespace == Namespace.RELATION && tableIds.containsKey(name))
                || named(namespace).containsKey(name);
    }

    /** The table that a statement resolved earlier, which may have been dropped since. */
    public Table table(long tableId) {
        Table table = tables.get(tableId);
        if (table == null) {
            throw new GranaryException(ErrorCode.CONCURRENT_CHANGE, "The table was dropped by another session");
        }
        return table;
    }

    /** The one way a catalog moves forward. It is pure: every copy that applies the same records is the same. */
    public Snapshot apply(RedoRecord record) {
        if (record.scn() != scn + 1) {
            throw new IllegalArgumentException("Record " + record.scn() + " does not follow SCN " + scn);
        }
        Snapshot next = with(record.changes());
        return new Snapshot(
                record.epoch(),
                record.scn(),
                next.schemaVersion,
                next.tableIds,
                next.tables,
                next.objects,
                next.users,
                next.space);
    }

    /** This snapshot with changes that are not committed yet; throws if one of them is not possible. */
    public Snapshot with(List<Change> changes) {
        Snapshot next = this;
        for (Change change : changes) {
            Snapshot changed = change.applyTo(next);
            next = changed.withSpace(changed.space.settled(LeafChange.between(next, change, changed)));
        }
        return next;
    }

    /** The ids of the segments that these changes take out. */
    public List<String> retiredBy(List<Change> changes) {
        List<String> retired = new ArrayList<>();
        Snapshot next = this;
        for (Change change : changes) {
            change.removedFrom(next).forEach(segment -> retired.add(segment.id()));
            next = next.with(List.of(change));
        }
        return retired;
    }

    /** Replaces a table's data. */
    public Snapshot withData(Table table) {
        return new Snapshot(
                epoch,
                scn,
                schemaVersion,
                tableIds,
                tables.plus(table.definition().id(), table),
                objects,
                users,
                space.touching(table.definition().id()));
    }

    /** Adds a table or replaces its definition. */
    public Snapshot withTable(Table table) {
        TableDefinition definition = table.definition();
        return withTables(
                tableIds.plus(definition.name(), definition.id()),
                tables.plus(definition.id(), table),
                definition.id());
    }

    public Snapshot withoutTable(Table table) {
        TableDefinition definition = table.definition();
        Snapshot next = withTables(tableIds.minus(definition.name()), tables.minus(definition.id()), definition.id());
        for (Namespace own : List.of(
                Namespace.STATISTICS,
                Namespace.MATERIALIZED_VIEW,
                Namespace.VIEW_BUILD,
                Namespace.GRANTS,
                Namespace.POLICIES)) {
            ObjectName name = ObjectName.ofTable(definition.id());
            next = next.isNameInUse(own, name) ? next.withoutObject(own, name) : next;
        }
        for (Pipe pipe : Pipe.all(this).toList()) {
            next = pipe.tableId() == definition.id() ? next.withoutObject(Namespace.PIPE, pipe.name()) : next;
        }
        return next;
    }

    /** Frees a table's name, for {@link #withTable} to give it another. */
    public Snapshot withoutName(TableDefinition table) {
        return withTables(tableIds.minus(table.name()), tables, table.id());
    }

    /** Replaces an object with one that no statement's meaning tells from it. */
    public Snapshot withState(CatalogObject object) {
        return new Snapshot(epoch, scn, schemaVersion, tableIds, tables, withObject(object).objects, users, space);
    }

    /** Adds an object or replaces the one of its name. */
    public Snapshot withObject(CatalogObject object) {
        return withNamed(object.namespace(), named(object.namespace()).plus(object.name(), object));
    }

    /** Its grants go with it. */
    public Snapshot withoutObject(Namespace namespace, ObjectName name) {
        Snapshot next = withNamed(namespace, named(namespace).minus(name));
        if (namespace == Namespace.TOPIC) {
            return next.withoutObject(
                    Namespace.GRANTS, Securable.ofTopic(name.name()).key());
        }
        ObjectName key = namespace == Namespace.DIRECTORY
                ? Securable.ofDirectory(name.name()).key()
                : name;
        return (namespace == Namespace.RELATION || namespace == Namespace.DIRECTORY)
                        && isNameInUse(Namespace.GRANTS, key)
                ? next.withoutObject(Namespace.GRANTS, key)
                : next;
    }

    public Snapshot withUsers(PMap<String, User> newUsers) {
        return new Snapshot(epoch, scn, schemaVersion + 1, tableIds, tables, objects, newUsers, space);
    }

    /** This snapshot in the place of one with another history, so that no plan made for that one is used again. */
    public Snapshot succeeding(Snapshot replaced) {
        long version = Math.max(schemaVersion, replaced.schemaVersion) + 1;
        return new Snapshot(epoch, scn, version, tableIds, tables, objects, users, space);
    }

    /** Refuses a warehouse that holds anything but its first user, for work that would overwrite it. */
    public void requireEmpty() {
        Stream.concat(
                        tableIds.keySet().stream(),
                        objects.values().stream()
                                .flatMap(named -> named.values().stream())
                                .filter(object -> !object.equals(Tablespace.USERS) && !(object instanceof KeyRing))
                                .map(CatalogObject::name))
                .findFirst()
                .ifPresent(name -> {
                    throw new GranaryException(
                            ErrorCode.WAREHOUSE_NOT_EMPTY,
                            "The warehouse is not empty: it holds %s. Use a new one, as this would overwrite it"
                                    .formatted(name.name()));
                });
    }

    public Snapshot withSpace(Space newSpace) {
        return new Snapshot(epoch, scn, schemaVersion, tableIds, tables, objects, users, newSpace);
    }

    private PMap<ObjectName, CatalogObject> named(Namespace namespace) {
        return objects.getOrDefault(namespace, HashTreePMap.empty());
    }

    private Snapshot withNamed(Namespace namespace, PMap<ObjectName, CatalogObject> named) {
        return new Snapshot(
                epoch, scn, schemaVersion + 1, tableIds, tables, objects.plus(namespace, named), users, space);
    }

    private Snapshot withTables(PMap<ObjectName, Long> newIds, PMap<Long, Table> newTables, long changedId) {
        return new Snapshot(
                epoch, scn, schemaVersion + 1, newIds, newTables, objects, users, space.touching(changedId));
    }
}
