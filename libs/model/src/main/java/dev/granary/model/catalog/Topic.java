package dev.granary.model.catalog;

import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.model.security.ObjectPrivilege;
import dev.granary.model.security.Rights;
import dev.granary.model.security.Securable;
import java.util.Optional;

/**
 * A name for a Kafka topic, on which privileges are granted.
 *
 * @param broker the name under which each coordinator's configuration says how to reach it
 */
public record Topic(ObjectName name, String broker, String kafkaName) implements CatalogObject {
    public static Optional<Topic> find(Snapshot snapshot, String name) {
        return snapshot.object(Namespace.TOPIC, ObjectName.global(name), Topic.class);
    }

    /** The topic of a name, which a user is to read or write. */
    public static Topic usedBy(Rights user, ObjectPrivilege privilege, String name, Snapshot snapshot) {
        Topic topic = seenBy(user, name, snapshot);
        user.require(Securable.ofTopic(name), privilege);
        return topic;
    }

    public static Topic seenBy(Rights user, String name, Snapshot snapshot) {
        return find(snapshot, name)
                .filter(topic -> user.sees(Securable.ofTopic(name)))
                .orElseThrow(() -> new GranaryException(
                        ErrorCode.TOPIC_NOT_FOUND,
                        "Topic %s does not exist, or %s has no privilege on it".formatted(name, user.user())));
    }

    @Override
    public Namespace namespace() {
        return Namespace.TOPIC;
    }
}
