package dev.granary.sql.system;

import dev.granary.model.catalog.Capture;
import dev.granary.model.catalog.CatalogObject;
import dev.granary.model.catalog.DatabaseLink;
import dev.granary.model.catalog.DeclaredFunction;
import dev.granary.model.catalog.Directory;
import dev.granary.model.catalog.ExternalTable;
import dev.granary.model.catalog.Feed;
import dev.granary.model.catalog.MiningModel;
import dev.granary.model.catalog.ObjectName;
import dev.granary.model.catalog.Sequence;
import dev.granary.model.catalog.Synonym;
import dev.granary.model.catalog.TableDefinition;
import dev.granary.model.catalog.Tablespace;
import dev.granary.model.catalog.Tablespace.DataFile;
import dev.granary.model.catalog.Tablespaces;
import dev.granary.model.catalog.View;
import dev.granary.model.schema.Comments;
import dev.granary.sql.cube.CubeText;
import dev.granary.sql.mining.Findings;
import java.math.BigDecimal;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The statement that makes each object again, as a view that DBMS_METADATA looks in. */
public final class ObjectDdl {
    public static final List<String> TYPES = List.of(
            "TABLE",
            "VIEW",
            "MATERIALIZED_VIEW",
            "DIMENSION",
            "CUBE",
            "MINING_MODEL",
            "INDEX",
            "CONSTRAINT",
            "REF_CONSTRAINT",
            "SEQUENCE",
            "SYNONYM",
            "FEED",
            "CAPTURE",
            "TOPIC",
            "TABLESPACE",
            "DIRECTORY",
            "DB_LINK",
            "FUNCTION");
    public static final List<String> DEPENDENT_TYPES = List.of("INDEX", "COMMENT", "CONSTRAINT", "REF_CONSTRAINT");

    /** The schema is empty for what has no owner. */
    private record Definition(String type, ObjectName name, Supplier<String> sql) {}

    public static final SystemView<?> OWN = view("GET_DDL", ObjectDdl::own);
    public static final SystemView<?> DEPENDENT = view("GET_DEPENDENT_DDL", ObjectDdl::dependent);

    private ObjectDdl() {}

    static String rejectLimit(ExternalTable table) {
        return table.rejectLimit() == ExternalTable.UNLIMITED ? "UNLIMITED" : Long.toString(table.rejectLimit());
    }

    private static SystemView<Definition> view(String name, Function<Facts, Stream<Definition>> rows) {
        return new SystemView<>(name, rows)
                .text("TYPE", Definition::type)
                .named("OWNER", "NAME", Definition::name)
                .longText("DDL", row -> row.sql().get());
    }

    private static Stream<Definition> own(Facts facts) {
        return Stream.of(
                        facts.tables()
                                .map(table -> new Definition(
                                        "TABLE", table.definition().name(), new TableDdl(facts, table)::sql)),
                        TableIndex.all(facts).map(index -> new Definition("INDEX", index.name(), index::ddl)),
                        TableConstraint.all(facts).map(rule -> new Definition(typeOf(rule), rule.name(), rule::ddl)),
                        of("TABLE", facts.relations(ExternalTable.class), ObjectDdl::external),
                        of("VIEW", facts.relations(View.class), ObjectDdl::storedQuery),
                        facts.materializedViews()
                                .map(view -> new Definition(
                                        "MATERIALIZED_VIEW",
                                        view.nameIn(facts.snapshot()),
                                        () -> SummaryViews.ddl(facts, view))),
                        of(
                                "DIMENSION",
                                facts.dimensions(),
                                dimension -> "CREATE DIMENSION " + Spelling.quoted(dimension.name()) + "\n"
                                        + dimension.sql()),
                        of("CUBE", CubeViews.shown(facts), cube -> CubeText.ddl(cube, facts.snapshot())),
                        of("SEQUENCE", facts.relations(Sequence.class), ObjectDdl::sequence),
                        of("MINING_MODEL", facts.relations(MiningModel.class), model -> new Findings(model).ddl()),
                        of("FUNCTION", facts.relations(DeclaredFunction.class), ObjectDdl::function),
                        of("SYNONYM", facts.relations(Synonym.class), ObjectDdl::synonym),
                        of("TABLESPACE", Tablespaces.all(facts.snapshot()), ObjectDdl::tablespace),
                        of("FEED", KafkaViews.pipes(facts, Feed.class), feed -> KafkaViews.ddl(facts, feed)),
                        of(
                                "CAPTURE",
                                KafkaViews.pipes(facts, Capture.class),
                                capture -> KafkaViews.ddl(facts, capture)),
                        of("TOPIC", KafkaViews.topics(facts), KafkaViews::ddl),
                        of("DIRECTORY", facts.directories(), ObjectDdl::directory),
                        of("DB_LINK", facts.links(), ObjectDdl::link))
                .flatMap(rows -> rows);
    }

    /** Each row is a script, under the name of the table or view that its objects belong to. */
    private static Stream<Definition> dependent(Facts facts) {
        Stream<Definition> ofTables = facts.tables().flatMap(table -> {
            TableDefinition definition = table.definition();
            Stream<Definition> rules = Stream.of("CONSTRAINT", "REF_CONSTRAINT")
                    .map(type -> script(
                            type,
                            definition.name(),
                            () -> TableConstraint.of(facts, definition)
                                    .filter(rule -> typeOf(rule).equals(type))
                                    .map(TableConstraint::ddl)));
            return Stream.concat(
                    rules,
                    Stream.of(
                            script(
                                    "INDEX",
                                    definition.name(),
                                    () -> definition.declarations().indexes().stream()
                                            .map(index -> new TableIndex(facts, table, index))
                                            .filter(index -> !index.servesKey())
                                            .map(TableIndex::ddl)),
                            comments(
                                    definition.name(), definition.declarations().comments())));
        });
        return Stream.concat(ofTables, facts.relations(View.class).map(view -> comments(view.name(), view.comments())));
    }

    private static Definition script(String type, ObjectName name, Supplier<Stream<String>> statements) {
        return new Definition(type, name, () -> statements.get().collect(Collectors.joining(";\n")));
    }

    private static Definition comments(ObjectName name, Comments comments) {
        return script(
                "COMMENT",
                name,
                () -> Stream.concat(
                        Stream.ofNullable(comments.text())
                                .map(text ->
                                        "COMMENT ON TABLE " + Spelling.quoted(name) + " IS " + Spelling.string(text)),
                        comments.columns().entrySet().stream()
                                .map(column -> "COMMENT ON COLUMN " + Spelling.quoted(name) + "."
                                        + Spelling.quoted(column.getKey()) + " IS "
                                        + Spelling.string(column.getValue()))));
    }

    private static <T extends CatalogObject> Stream<Definition> of(
            String type, Stream<T> objects, Function<T, String> sql) {
        return objects.map(object -> new Definition(type, object.name(), () -> sql.apply(object)));
    }

    private static String typeOf(TableConstraint rule) {
        return rule.constraint().reference() == null ? "CONSTRAINT" : "REF_CONSTRAINT";
    }

    private static String external(ExternalTable table) {
        String locations = table.locations().stream()
                .map(location -> (location.directory() == null ? "" : Spelling.quoted(location.directory()) + " : ")
                        + Spelling.string(location.file()))
                .collect(Collectors.joining(", "));
        return "CREATE TABLE " + Spelling.quoted(table.name())
                + TableDdl.elements(table.columns().stream().map(column -> TableDdl.column(column, List.of())))
                + " ORGANIZATION EXTERNAL (\n  TYPE " + table.driver() + " DEFAULT DIRECTORY "
                + Spelling.quoted(table.defaultDirectory())
                + (table.accessParameters().isEmpty() ? "" : "\n  ACCESS PARAMETERS (" + table.accessParameters() + ")")
                + "\n  LOCATION (" + locations + ")\n) REJECT LIMIT " + rejectLimit(table);
    }

    private static String storedQuery(View view) {
        return "CREATE OR REPLACE VIEW " + Spelling.quoted(view.name())
                + view.columnNames().stream().map(Spelling::quoted).collect(Collectors.joining(", ", " (", ")"))
                + " AS\n" + view.sql();
    }

    private static String sequence(Sequence sequence) {
        BigDecimal start =
                sequence.after(sequence.next(), 0).max(sequence.min()).min(sequence.max());
        return "CREATE SEQUENCE " + Spelling.quoted(sequence.name())
                + " MINVALUE " + Spelling.plain(sequence.min()) + " MAXVALUE " + Spelling.plain(sequence.max())
                + " INCREMENT BY " + Spelling.plain(sequence.increment()) + " START WITH " + Spelling.plain(start)
                + (sequence.cache() == 0 ? " NOCACHE" : " CACHE " + sequence.cache())
                + (sequence.order() ? " ORDER" : " NOORDER") + (sequence.cycle() ? " CYCLE" : " NOCYCLE");
    }

    private static String function(DeclaredFunction function) {
        return "CREATE OR REPLACE FUNCTION " + Spelling.quoted(function.name()) + fields(function.parameters())
                + "\n  RETURN TABLE" + fields(function.columns()) + "\n  AS LANGUAGE JAVA NAME '" + function.className()
                + "'";
    }

    private static String fields(List<DeclaredFunction.Field> fields) {
        return fields.isEmpty()
                ? ""
                : fields.stream()
                        .map(field ->
                                Spelling.quoted(field.name()) + " " + Objects.toString(field.type(), "SYS_REFCURSOR"))
                        .collect(Collectors.joining(", ", " (", ")"));
    }

    private static String synonym(Synonym synonym) {
        ObjectName name = synonym.name();
        return "CREATE OR REPLACE "
                + (name.schema().equals(Synonym.PUBLIC)
                        ? "PUBLIC SYNONYM " + Spelling.quoted(name.name())
                        : "SYNONYM " + Spelling.quoted(name))
                + " FOR " + Spelling.quoted(synonym.target());
    }

    private static String tablespace(Tablespace tablespace) {
        String name = Spelling.quoted(tablespace.name().name());
        String created = "CREATE TABLESPACE " + name
                + tablespace.files().stream()
                        .map(ObjectDdl::file)
                        .collect(Collectors.joining(",\n  ", " DATAFILE\n  ", ""))
                + (tablespace.encryption() == null
                        ? ""
                        : "\nENCRYPTION USING "
                                + Spelling.string(tablespace.encryption().algorithm()) + " ENCRYPT")
                + (tablespace.compression() == null
                        ? ""
                        : "\nDEFAULT " + Spelling.compressClause(tablespace.compression()));
        return created
                + (tablespace.readOnly() ? ";\nALTER TABLESPACE " + name + " READ ONLY" : "")
                + (tablespace.offline() ? ";\nALTER TABLESPACE " + name + " OFFLINE" : "");
    }

    private static String file(DataFile file) {
        String sized = Spelling.string(file.name()) + " SIZE " + Math.max(file.bytes(), 1);
        return file.maxBytes() == 0
                ? sized
                : sized + " AUTOEXTEND ON" + (file.nextBytes() == 0 ? "" : " NEXT " + file.nextBytes()) + " MAXSIZE "
                        + (file.maxBytes() == Tablespace.UNLIMITED ? "UNLIMITED" : Long.toString(file.limit()));
    }

    private static String directory(Directory directory) {
        return "CREATE OR REPLACE DIRECTORY " + Spelling.quoted(directory.name().name()) + " AS "
                + Spelling.string(directory.path());
    }

    private static String link(DatabaseLink link) {
        return "CREATE " + (link.name().schema().equals(DatabaseLink.PUBLIC) ? "PUBLIC " : "") + "DATABASE LINK "
                + Spelling.quoted(link.name().name()) + " CONNECT TO " + Spelling.quoted(link.user())
                + " IDENTIFIED BY \"&password\" USING " + Spelling.string(link.address());
    }
}
