package dev.granary.sql.system;

import dev.granary.model.catalog.Capture;
import dev.granary.model.catalog.CatalogObject;
import dev.granary.model.catalog.Column;
import dev.granary.model.catalog.Feed;
import dev.granary.model.catalog.ObjectName;
import dev.granary.model.catalog.Pipe;
import dev.granary.model.catalog.Snapshot;
import dev.granary.model.catalog.TableDefinition;
import dev.granary.model.catalog.Topic;
import dev.granary.model.security.Securable;
import dev.granary.model.security.SystemPrivilege;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The views of topics, feeds and captures, and the statements that make those again. */
final class KafkaViews {
    private record Row<P extends Pipe>(P pipe, Snapshot snapshot) {
        Optional<ObjectName> table() {
            return pipe.findTable(snapshot).map(TableDefinition::name);
        }

        @Nullable
        String key() {
            return pipe.findTable(snapshot)
                    .filter(pipe::hasKeyIn)
                    .map(table -> pipe.keyIds().stream()
                            .map(id -> table.column(id).name())
                            .collect(Collectors.joining(", ")))
                    .orElse(null);
        }
    }

    private record Offset(ObjectName feed, int partition, long next) {}

    private KafkaViews() {}

    static List<SystemView<?>> all() {
        SystemView<Topic> topics = new SystemView<>("DBA_TOPICS", KafkaViews::topics)
                .text("TOPIC_NAME", topic -> topic.name().name())
                .text("BROKER", Topic::broker)
                .text("KAFKA_NAME", Topic::kafkaName);
        List<SystemView<?>> views = new ArrayList<>(SystemViews.inThreeForms(feeds(), offsets(), captures()));
        views.addAll(List.of(topics, topics.as("ALL_TOPICS")));
        return views;
    }

    static Stream<Topic> topics(Facts facts) {
        return facts.snapshot()
                .objects(CatalogObject.Namespace.TOPIC, Topic.class)
                .filter(topic -> facts.everything()
                        || facts.reader().sees(Securable.ofTopic(topic.name().name())));
    }

    static <P extends Pipe> Stream<P> pipes(Facts facts, Class<P> kind) {
        return facts.snapshot()
                .objects(CatalogObject.Namespace.PIPE, kind)
                .filter(pipe -> facts.showsWorkOf(pipe.name().schema())
                        || facts.reader().has(SystemPrivilege.ADMINISTER_TOPICS));
    }

    static boolean isValid(Facts facts, Pipe pipe) {
        return pipe.findTable(facts.snapshot()).filter(pipe::hasKeyIn).isPresent();
    }

    static String ddl(Topic topic) {
        return "CREATE TOPIC " + Spelling.quoted(topic.name().name()) + " AS " + Spelling.string(topic.kafkaName())
                + " ON BROKER " + Spelling.quoted(topic.broker());
    }

    static String ddl(Facts facts, Feed feed) {
        TableDefinition table = feed.tableIn(facts.snapshot());
        Feed.Rules rules = feed.rules();
        StringJoiner encodings = new StringJoiner(", ", "\n  ENCODING (", ")").setEmptyValue("");
        for (Column column : table.columns()) {
            Feed.Encoding encoding = rules.encodings().get(column.id());
            if (encoding != null) {
                encodings.add(Spelling.quoted(column.name()) + " " + encoding.form()
                        + (column.type().isNumeric() ? " " + encoding.scale() : ""));
            }
        }
        return "CREATE FEED " + Spelling.quoted(feed.name()) + " FROM TOPIC " + Spelling.quoted(feed.topic())
                + " FORMAT " + rules.format() + "\n  " + modeOf(feed) + " INTO " + Spelling.quoted(table.name())
                + (feed.keyIds().isEmpty() ? "" : " " + Spelling.key(table, feed.keyIds()))
                + " ERRORS INTO " + Spelling.quoted(rules.errorTable()) + (rules.rounding() ? " WITH ROUNDING" : "")
                + encodings;
    }

    static String ddl(Facts facts, Capture capture) {
        TableDefinition table = capture.tableIn(facts.snapshot());
        return "CREATE CAPTURE " + Spelling.quoted(capture.name()) + " FROM " + Spelling.quoted(table.name()) + " "
                + Spelling.key(table, capture.keyIds()) + " TO TOPIC " + Spelling.quoted(capture.topic())
                + (capture.withSnapshot() ? "" : " WITHOUT SNAPSHOT");
    }

    private static SystemView<Row<Feed>> feeds() {
        return common("FEED", Feed.class)
                .text("FORMAT", row -> row.pipe.rules().format().name())
                .text("WRITE_MODE", row -> modeOf(row.pipe))
                .named(
                        "ERROR_TABLE_OWNER",
                        "ERROR_TABLE_NAME",
                        row -> row.pipe.rules().errorTable())
                .number("RECORDS_APPLIED", row -> row.pipe.progress().applied())
                .number("RECORDS_REJECTED", row -> row.pipe.progress().rejected())
                .number(
                        "LAG",
                        row -> stateOf(row.pipe).equals("RUNNING")
                                ? row.pipe.progress().lag()
                                : null)
                .date("LAST_COMMIT_TIME", row -> timeOf(row.pipe.progress().millis()));
    }

    private static SystemView<Offset> offsets() {
        return new SystemView<Offset>(
                        "FEED_OFFSETS",
                        facts -> pipes(facts, Feed.class)
                                .flatMap(feed -> feed.progress().offsets().entrySet().stream()
                                        .map(next -> new Offset(feed.name(), next.getKey(), next.getValue()))))
                .named("OWNER", "FEED_NAME", Offset::feed)
                .number("KAFKA_PARTITION", Offset::partition)
                .number("NEXT_OFFSET", Offset::next);
    }

    private static SystemView<Row<Capture>> captures() {
        return common("CAPTURE", Capture.class)
                .number(
                        "PUBLISHED_SCN",
                        row -> row.pipe.progress().snapshotDue()
                                ? null
                                : row.pipe.progress().scn())
                .number("RECORDS_PUBLISHED", row -> row.pipe.progress().records())
                .number(
                        "LAG",
                        row -> row.pipe.isBehind(row.snapshot)
                                        || row.pipe.progress().snapshotDue()
                                ? row.snapshot.scn() - row.pipe.progress().scn()
                                : 0)
                .date("LAST_COMMIT_TIME", row -> timeOf(row.pipe.progress().millis()));
    }

    private static <P extends Pipe> SystemView<Row<P>> common(String word, Class<P> kind) {
        return new SystemView<Row<P>>(
                        word + "S", facts -> pipes(facts, kind).map(pipe -> new Row<>(pipe, facts.snapshot())))
                .named("OWNER", word + "_NAME", row -> row.pipe.name())
                .text("TOPIC_NAME", row -> row.pipe.topic())
                .text("TABLE_OWNER", row -> row.table().map(ObjectName::schema).orElse(null))
                .text("TABLE_NAME", row -> row.table().map(ObjectName::name).orElse(null))
                .text("KEY_COLUMNS", Row::key)
                .text("STATE", row -> stateOf(row.pipe))
                .number(
                        "INST_ID",
                        row -> row.pipe.run().claim() == 0
                                ? null
                                : row.pipe.run().coordinator())
                .text("LAST_ERROR", row -> row.pipe.run().error())
                .date("LAST_ERROR_TIME", row -> timeOf(row.pipe.run().errorMillis()));
    }

    private static String stateOf(Pipe pipe) {
        if (!pipe.run().started()) {
            return "STOPPED";
        } else if (!pipe.run().error().isEmpty()) {
            return "FAILING";
        }
        boolean seeking = pipe instanceof Feed feed && feed.progress().seek() != Feed.Seek.NONE;
        return seeking || pipe.run().claim() == 0 ? "STARTING" : "RUNNING";
    }

    private static String modeOf(Feed feed) {
        return feed.keyIds().isEmpty() ? "APPEND" : "UPSERT";
    }

    private static @Nullable Instant timeOf(long millis) {
        return millis == 0 ? null : Instant.ofEpochMilli(millis);
    }
}
