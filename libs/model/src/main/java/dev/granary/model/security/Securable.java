package dev.granary.model.security;

import static dev.granary.model.security.ObjectPrivilege.ALTER;
import static dev.granary.model.security.ObjectPrivilege.READ;
import static dev.granary.model.security.ObjectPrivilege.SELECT;
import static dev.granary.model.security.ObjectPrivilege.WRITE;

import dev.granary.model.catalog.CatalogObject;
import dev.granary.model.catalog.CatalogObject.Namespace;
import dev.granary.model.catalog.DeclaredFunction;
import dev.granary.model.catalog.Directory;
import dev.granary.model.catalog.MiningModel;
import dev.granary.model.catalog.ObjectName;
import dev.granary.model.catalog.Sequence;
import dev.granary.model.catalog.Snapshot;
import dev.granary.model.catalog.Synonym;
import dev.granary.model.catalog.TableDefinition;
import dev.granary.model.catalog.Topic;
import dev.granary.model.catalog.View;
import java.util.EnumSet;
import java.util.Optional;
import java.util.Set;

/**
 * Something that privileges are granted on.
 *
 * @param key what its grants are kept under, which for a table is its id
 */
public record Securable(Kind kind, ObjectName name, ObjectName key) {
    /** The owner of directories. No user can have this name. */
    public static final String SYS = "SYS";

    /** The schema of topics' keys. No identifier can hold a double quote. */
    private static final String TOPICS = "\"TOPIC";

    public enum Kind {
        TABLE,
        VIEW,
        SEQUENCE,
        MINING_MODEL,
        FUNCTION,
        DIRECTORY,
        TOPIC
    }

    public static Securable of(TableDefinition table) {
        return new Securable(Kind.TABLE, table.name(), ObjectName.ofTable(table.id()));
    }

    public static Securable ofDirectory(String directory) {
        ObjectName name = new ObjectName(SYS, directory);
        return new Securable(Kind.DIRECTORY, name, name);
    }

    public static Securable ofTopic(String topic) {
        return new Securable(Kind.TOPIC, new ObjectName(SYS, topic), new ObjectName(TOPICS, topic));
    }

    /** The table, view, sequence or model of a name. Synonyms are not followed. */
    public static Optional<Securable> named(Snapshot snapshot, ObjectName name) {
        return snapshot.table(name)
                .map(table -> of(table.definition()))
                .or(() -> snapshot.object(Namespace.RELATION, name, CatalogObject.class)
                        .filter(object -> !(object instanceof Synonym))
                        .map(object -> new Securable(kindOf(object), name, name)));
    }

    private static Kind kindOf(CatalogObject object) {
        if (object instanceof MiningModel) {
            return Kind.MINING_MODEL;
        } else if (object instanceof DeclaredFunction) {
            return Kind.FUNCTION;
        }
        return object instanceof Sequence ? Kind.SEQUENCE : object instanceof View ? Kind.VIEW : Kind.TABLE;
    }

    /** Empty if it has been dropped. */
    public static Optional<Securable> withKey(Snapshot snapshot, ObjectName key) {
        if (key.schema().isEmpty()) {
            return Optional.ofNullable(snapshot.tables().get(Long.valueOf(key.name())))
                    .map(table -> of(table.definition()));
        } else if (key.schema().equals(TOPICS)) {
            return Topic.find(snapshot, key.name()).map(topic -> ofTopic(key.name()));
        } else if (key.schema().equals(SYS)) {
            return Optional.of(ofDirectory(key.name()))
                    .filter(found -> snapshot.isNameInUse(Namespace.DIRECTORY, Directory.nameOf(key.name())));
        }
        return named(snapshot, key).filter(found -> found.key.equals(key));
    }

    public String owner() {
        return name.schema();
    }

    /** The privileges that can be granted on it. */
    public Set<ObjectPrivilege> privileges() {
        return switch (kind) {
            case TABLE -> EnumSet.complementOf(EnumSet.of(WRITE, ObjectPrivilege.EXECUTE));
            case VIEW ->
                EnumSet.of(SELECT, READ, ObjectPrivilege.INSERT, ObjectPrivilege.UPDATE, ObjectPrivilege.DELETE);
            case FUNCTION -> EnumSet.of(ObjectPrivilege.EXECUTE);
            case SEQUENCE -> EnumSet.of(SELECT, ALTER);
            case MINING_MODEL -> EnumSet.of(SELECT);
            case DIRECTORY, TOPIC -> EnumSet.of(READ, WRITE);
        };
    }

    /** Whether a grant of the first privilege gives the second. */
    boolean gives(ObjectPrivilege granted, ObjectPrivilege wanted) {
        return granted == wanted || (kind != Kind.DIRECTORY && granted == READ && wanted == SELECT);
    }

    /** The system privileges that give a privilege on every object of this kind. */
    Set<SystemPrivilege> anyOf(ObjectPrivilege privilege) {
        if (kind == Kind.DIRECTORY) {
            return Set.of(SystemPrivilege.CREATE_ANY_DIRECTORY);
        } else if (kind == Kind.MINING_MODEL) {
            return Set.of(SystemPrivilege.SELECT_ANY_MINING_MODEL);
        } else if (kind == Kind.FUNCTION) {
            return Set.of(SystemPrivilege.ALTER_SYSTEM);
        } else if (kind == Kind.TOPIC) {
            return Set.of(SystemPrivilege.ADMINISTER_TOPICS);
        } else if (kind == Kind.SEQUENCE) {
            return Set.of(
                    privilege == SELECT ? SystemPrivilege.SELECT_ANY_SEQUENCE : SystemPrivilege.ALTER_ANY_SEQUENCE);
        }
        return switch (privilege) {
            case SELECT, READ -> Set.of(SystemPrivilege.SELECT_ANY_TABLE, SystemPrivilege.READ_ANY_TABLE);
            case INSERT -> Set.of(SystemPrivilege.INSERT_ANY_TABLE);
            case UPDATE -> Set.of(SystemPrivilege.UPDATE_ANY_TABLE);
            case DELETE -> Set.of(SystemPrivilege.DELETE_ANY_TABLE);
            case ALTER -> Set.of(SystemPrivilege.ALTER_ANY_TABLE);
            case INDEX -> Set.of(SystemPrivilege.CREATE_ANY_INDEX);
            case FLASHBACK -> Set.of(SystemPrivilege.FLASHBACK_ANY_TABLE);
            case REFERENCES, WRITE, EXECUTE -> Set.of();
        };
    }

    @Override
    public String toString() {
        return switch (kind) {
            case DIRECTORY -> "directory " + name.name();
            case TOPIC -> "topic " + name.name();
            default -> name.toString();
        };
    }
}
