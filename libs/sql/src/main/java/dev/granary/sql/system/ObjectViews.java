package dev.granary.sql.system;

import dev.granary.model.catalog.DatabaseLink;
import dev.granary.model.catalog.DeclaredFunction;
import dev.granary.model.catalog.Directory;
import dev.granary.model.catalog.ExternalTable;
import dev.granary.model.catalog.MiningModel;
import dev.granary.model.catalog.ObjectName;
import dev.granary.model.catalog.Pipe;
import dev.granary.model.catalog.Sequence;
import dev.granary.model.catalog.Synonym;
import dev.granary.model.catalog.View;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The views of sequences, synonyms, links and directories, and the list of every object. */
final class ObjectViews {
    private record Listed(ObjectName name, @Nullable String subobject, String type, BooleanSupplier valid) {
        Listed(ObjectName name, @Nullable String subobject, String type) {
            this(name, subobject, type, () -> true);
        }
    }

    private ObjectViews() {}

    static List<SystemView<?>> all() {
        SystemView<Directory> directories = new SystemView<>("DBA_DIRECTORIES", Facts::directories)
                .text("OWNER", directory -> "SYS")
                .text("DIRECTORY_NAME", directory -> directory.name().name())
                .text("DIRECTORY_PATH", Directory::path);
        List<SystemView<?>> views =
                new ArrayList<>(SystemViews.inThreeForms(sequences(), synonyms(), links(), objects()));
        views.addAll(List.of(directories, directories.as("ALL_DIRECTORIES")));
        return views;
    }

    private static SystemView<Sequence> sequences() {
        return new SystemView<Sequence>("SEQUENCES", facts -> facts.relations(Sequence.class))
                .named("SEQUENCE_OWNER", "SEQUENCE_NAME", Sequence::name)
                .number("MIN_VALUE", Sequence::min)
                .number("MAX_VALUE", Sequence::max)
                .number("INCREMENT_BY", Sequence::increment)
                .flag("CYCLE_FLAG", Sequence::cycle, "Y", "N")
                .flag("ORDER_FLAG", Sequence::order, "Y", "N")
                .number("CACHE_SIZE", Sequence::cache)
                .number("LAST_NUMBER", Sequence::next);
    }

    private static SystemView<Synonym> synonyms() {
        return new SystemView<Synonym>("SYNONYMS", facts -> facts.relations(Synonym.class))
                .named("OWNER", "SYNONYM_NAME", Synonym::name)
                .named("TABLE_OWNER", "TABLE_NAME", Synonym::target)
                .text("DB_LINK", synonym -> null);
    }

    private static SystemView<DatabaseLink> links() {
        return new SystemView<>("DB_LINKS", Facts::links)
                .named("OWNER", "DB_LINK", DatabaseLink::name)
                .text("USERNAME", DatabaseLink::user)
                .text("HOST", DatabaseLink::address)
                .date("CREATED", link -> Instant.ofEpochMilli(link.createdMillis()));
    }

    private static SystemView<Listed> objects() {
        return new SystemView<>("OBJECTS", ObjectViews::everything)
                .named("OWNER", "OBJECT_NAME", Listed::name)
                .text("SUBOBJECT_NAME", Listed::subobject)
                .text("OBJECT_TYPE", Listed::type)
                .flag("STATUS", row -> row.valid().getAsBoolean(), "VALID", "INVALID")
                .text("TEMPORARY", row -> "N");
    }

    private static Stream<Listed> everything(Facts facts) {
        return Stream.of(
                        facts.tables()
                                .map(table -> new Listed(table.definition().name(), null, "TABLE")),
                        Part.partitions(facts)
                                .flatMap(part -> Stream.concat(Stream.of(part), part.subpartitions()))
                                .map(part -> new Listed(part.tableName(), part.name(), "TABLE " + part.kind())),
                        TableIndex.all(facts).flatMap(ObjectViews::withPieces),
                        facts.relations(ExternalTable.class).map(table -> new Listed(table.name(), null, "TABLE")),
                        facts.relations(View.class)
                                .map(view -> new Listed(
                                        view.name(),
                                        null,
                                        "VIEW",
                                        () -> !facts.viewTypes().apply(view).isEmpty())),
                        facts.materializedViews()
                                .map(view -> new Listed(
                                        view.nameIn(facts.snapshot()),
                                        null,
                                        "MATERIALIZED VIEW",
                                        () -> facts.summaries().stored(view).isPresent())),
                        CubeViews.shown(facts).map(cube -> new Listed(cube.name(), null, "CUBE")),
                        facts.dimensions().map(dimension -> new Listed(dimension.name(), null, "DIMENSION")),
                        facts.relations(Sequence.class).map(sequence -> new Listed(sequence.name(), null, "SEQUENCE")),
                        facts.relations(MiningModel.class).map(model -> new Listed(model.name(), null, "MINING MODEL")),
                        facts.relations(DeclaredFunction.class)
                                .map(function -> new Listed(function.name(), null, "FUNCTION")),
                        facts.relations(Synonym.class).map(synonym -> new Listed(synonym.name(), null, "SYNONYM")),
                        KafkaViews.pipes(facts, Pipe.class)
                                .map(pipe -> new Listed(
                                        pipe.name(), null, pipe.kind(), () -> KafkaViews.isValid(facts, pipe))),
                        KafkaViews.topics(facts)
                                .map(topic -> new Listed(
                                        new ObjectName("SYS", topic.name().name()), null, "TOPIC")),
                        facts.links().map(link -> new Listed(link.name(), null, "DATABASE LINK")),
                        facts.directories()
                                .map(directory -> new Listed(
                                        new ObjectName("SYS", directory.name().name()), null, "DIRECTORY")))
                .flatMap(rows -> rows);
    }

    private static Stream<Listed> withPieces(TableIndex index) {
        return Stream.concat(
                Stream.of(new Listed(index.name(), null, "INDEX")),
                index.partitions()
                        .flatMap(piece -> Stream.concat(
                                Stream.of(new Listed(index.name(), piece.name(), "INDEX PARTITION")),
                                piece.subpartitions()
                                        .map(sub -> new Listed(index.name(), sub.name(), "INDEX SUBPARTITION")))));
    }
}
