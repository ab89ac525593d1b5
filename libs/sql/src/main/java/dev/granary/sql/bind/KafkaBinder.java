package dev.granary.sql.bind;

import com.google.common.base.Joiner;
import dev.granary.model.catalog.Capture;
import dev.granary.model.catalog.CatalogObject;
import dev.granary.model.catalog.Column;
import dev.granary.model.catalog.Feed;
import dev.granary.model.catalog.MaterializedView;
import dev.granary.model.catalog.ObjectName;
import dev.granary.model.catalog.Pipe;
import dev.granary.model.catalog.Snapshot;
import dev.granary.model.catalog.Table;
import dev.granary.model.catalog.TableDefinition;
import dev.granary.model.catalog.Topic;
import dev.granary.model.encryption.Encryption;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.model.redo.Change;
import dev.granary.model.redo.ObjectChange;
import dev.granary.model.redo.ReplacePipe;
import dev.granary.model.security.ObjectPrivilege;
import dev.granary.model.security.Rights;
import dev.granary.model.security.Securable;
import dev.granary.model.type.SqlType;
import dev.granary.sql.grammar.OracleSqlBaseVisitor;
import dev.granary.sql.grammar.OracleSqlParser.AlterCaptureContext;
import dev.granary.sql.grammar.OracleSqlParser.AlterFeedContext;
import dev.granary.sql.grammar.OracleSqlParser.CreateCaptureContext;
import dev.granary.sql.grammar.OracleSqlParser.CreateFeedContext;
import dev.granary.sql.grammar.OracleSqlParser.CreateTopicContext;
import dev.granary.sql.grammar.OracleSqlParser.DropPipeContext;
import dev.granary.sql.grammar.OracleSqlParser.DropTopicContext;
import dev.granary.sql.grammar.OracleSqlParser.FeedOptionContext;
import dev.granary.sql.grammar.OracleSqlParser.FieldEncodingContext;
import dev.granary.sql.grammar.OracleSqlParser.IdentifierContext;
import dev.granary.sql.grammar.OracleSqlParser.QualifiedNameContext;
import dev.granary.sql.kafka.ErrorColumn;
import dev.granary.sql.kafka.PipeStatement;
import dev.granary.sql.parse.Redaction;
import dev.granary.sql.parse.Syntax;
import dev.granary.sql.statement.Statement;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.regex.Pattern;
import org.antlr.v4.runtime.ParserRuleContext;
import org.antlr.v4.runtime.tree.TerminalNode;
import org.jspecify.annotations.Nullable;

/** Binds the statements that define topics, feeds and captures. */
final class KafkaBinder extends OracleSqlBaseVisitor<Statement> {
    private static final Pattern KAFKA_NAME = Pattern.compile("[A-Za-z0-9._-]{1,249}");

    /** It becomes the name of a file. */
    private static final Pattern BROKER_NAME = Pattern.compile("[a-z0-9_][a-z0-9_-]*");

    private static final String ERRORS_SUFFIX = "_ERRORS";
    private static final Statement NOTHING = new Statement.Define(List.of());

    private final Binding binding;
    private final Snapshot snapshot;
    private final Rights user;

    KafkaBinder(Binding binding) {
        this.binding = binding;
        this.snapshot = binding.environment.snapshot();
        this.user = binding.clearance.reader;
    }

    @Override
    public Statement visitCreateTopic(CreateTopicContext node) {
        String name = Syntax.name(node.topic);
        String kafkaName = Syntax.string(node.STRING().getSymbol());
        String broker = Syntax.name(node.broker).toLowerCase(Locale.ROOT);
        if (Topic.find(snapshot, name).isPresent()) {
            return exists(node.IF(), node.topic, "Topic " + name + " already exists");
        } else if (!KAFKA_NAME.matcher(kafkaName).matches()) {
            throw Syntax.error(
                    node.STRING().getSymbol(),
                    ErrorCode.INVALID_DEFINITION,
                    "Kafka's name for a topic has 1 to 249 letters, digits, dots, hyphens and underscores");
        } else if (!BROKER_NAME.matcher(broker).matches()) {
            throw Syntax.error(
                    node.broker,
                    ErrorCode.INVALID_DEFINITION,
                    "A broker is named as in the server's configuration, by letters, digits, hyphens and underscores");
        }
        return new Statement.Define(
                List.of(new ObjectChange.PutObject(new Topic(ObjectName.global(name), broker, kafkaName), false)));
    }

    @Override
    public Statement visitDropTopic(DropTopicContext node) {
        String name = Syntax.name(node.identifier());
        if (node.IF() != null && Topic.find(snapshot, name).isEmpty()) {
            return NOTHING;
        }
        Topic topic = Syntax.at(node.identifier().start, () -> Topic.seenBy(user, name, snapshot));
        Pipe.all(snapshot).filter(pipe -> pipe.topic().equals(name)).findFirst().ifPresent(pipe -> {
            throw Syntax.error(
                    node.identifier(),
                    ErrorCode.TOPIC_IN_USE,
                    pipe.name() + " uses topic " + name + "; drop that first");
        });
        return drop(topic);
    }

    @Override
    public Statement visitCreateFeed(CreateFeedContext node) {
        ObjectName name = ownName(node.qualifiedName(), "create");
        if (Pipe.find(snapshot, name).isPresent()) {
            return exists(node.IF(), node.qualifiedName(), "There is already a feed or capture " + name);
        }
        String topic = topic(node.topic, ObjectPrivilege.READ);
        boolean upserts = node.UPSERT() != null;
        TableDefinition table = upserts
                ? table(
                        node.tableName().qualifiedName(),
                        ObjectPrivilege.INSERT,
                        ObjectPrivilege.UPDATE,
                        ObjectPrivilege.DELETE,
                        ObjectPrivilege.SELECT)
                : table(node.tableName().qualifiedName(), ObjectPrivilege.INSERT);
        List<Integer> keyIds = upserts ? ChangesBinder.keyIds(table, node.identifierList()) : List.of();
        if (upserts && keyIds.isEmpty()) {
            throw Syntax.error(
                    node.tableName(),
                    ErrorCode.NO_PRIMARY_KEY,
                    table.name() + " has no primary key, so UPSERT needs KEY and a list of columns");
        }
        String stem = Redaction.cut(name.name(), Syntax.MAX_NAME_LENGTH - ERRORS_SUFFIX.length());
        Feed.Rules usual = new Feed.Rules(
                node.format == null ? Feed.Format.JSON : word(node.format, List.of(Feed.Format.values())),
                new ObjectName(name.schema(), stem + ERRORS_SUFFIX),
                false,
                Map.of());
        Feed.Rules rules = rules(usual, node.feedOption(), table);
        Feed.Progress progress = node.seek == null
                ? Feed.Progress.NONE
                : Feed.Progress.NONE.seeking(word(node.seek, List.of(Feed.Seek.EARLIEST, Feed.Seek.LATEST)));
        return new PipeStatement(
                latest -> create(latest, new Feed(name, table.id(), topic, keyIds, rules, progress, Pipe.Run.first())),
                missingErrorTable(rules, table, name));
    }

    @Override
    public Statement visitAlterFeed(AlterFeedContext node) {
        ObjectName name = nameOf(node.qualifiedName());
        Feed seen = Syntax.at(node.qualifiedName().start, () -> find(snapshot, name, Feed.class));
        if (node.STOP() != null) {
            return alter(
                    name, Feed.class, (feed, latest) -> feed.with(feed.run().unclaimed(false)), null);
        }
        if (node.START() == null || node.seek != null) {
            ownName(node.qualifiedName(), "change");
        }
        TableDefinition table = seen.tableIn(snapshot);
        Feed.Seek seek = node.seek == null
                ? null
                : word(node.seek, List.of(Feed.Seek.EARLIEST, Feed.Seek.LATEST, Feed.Seek.AVAILABLE));
        return alter(
                name,
                Feed.class,
                (feed, latest) -> feed.with(
                                rules(feed.rules(), node.feedOption(), table),
                                seek == null ? feed.progress() : feed.progress().seeking(seek))
                        .with(feed.run()
                                .unclaimed(node.START() != null || feed.run().started())),
                missingErrorTable(rules(seen.rules(), node.feedOption(), table), table, name));
    }

    @Override
    public Statement visitCreateCapture(CreateCaptureContext node) {
        ObjectName name = ownName(node.name, "create");
        if (Pipe.find(snapshot, name).isPresent()) {
            return exists(node.IF(), node.name, "There is already a feed or capture " + name);
        }
        String topic = topic(node.identifier(), ObjectPrivilege.WRITE);
        TableDefinition table = table(node.table, ObjectPrivilege.SELECT, ObjectPrivilege.FLASHBACK);
        List<Integer> keyIds = new ChangesBinder(binding, table).keyIds(node.changeKey());
        boolean rows = node.SNAPSHOT() == null;
        return new PipeStatement(
                latest -> create(
                        latest,
                        new Capture(
                                name,
                                table.id(),
                                topic,
                                keyIds,
                                rows,
                                Capture.Progress.from(latest, table.id(), rows),
                                Pipe.Run.first())),
                null);
    }

    @Override
    public Statement visitAlterCapture(AlterCaptureContext node) {
        return alter(
                node.RESET() == null ? nameOf(node.qualifiedName()) : ownName(node.qualifiedName(), "reset"),
                Capture.class,
                (capture, latest) -> capture.with(
                                node.RESET() == null
                                        ? capture.progress()
                                        : Capture.Progress.from(
                                                latest, capture.tableIn(latest).id(), node.SNAPSHOT() == null))
                        .with(capture.run().unclaimed(node.STOP() == null)),
                null);
    }

    @Override
    public Statement visitDropPipe(DropPipeContext node) {
        ObjectName name = nameOf(node.qualifiedName());
        Class<? extends Pipe> kind = node.FEED() != null ? Feed.class : Capture.class;
        return node.IF() != null
                        && Pipe.find(snapshot, name).filter(kind::isInstance).isEmpty()
                ? NOTHING
                : drop(Syntax.at(node.qualifiedName().start, () -> find(snapshot, name, kind)));
    }

    private Feed.Rules rules(Feed.Rules old, List<FeedOptionContext> options, TableDefinition table) {
        ObjectName errors = old.errorTable();
        boolean rounding = old.rounding();
        Map<Integer, Feed.Encoding> encodings = new HashMap<>(old.encodings());
        for (FeedOptionContext option : options) {
            if (option.ERRORS() != null) {
                errors = binding.newName(option.qualifiedName());
            } else if (option.ROUNDING() != null) {
                rounding = option.WITH() != null;
            }
            for (FieldEncodingContext field : option.fieldEncoding()) {
                Column column = ChangesBinder.column(table, field.name);
                encodings.put(column.id(), encoding(field, column.type()));
            }
        }
        return new Feed.Rules(old.format(), errors, rounding, encodings);
    }

    private static Feed.Encoding encoding(FieldEncodingContext field, SqlType type) {
        Feed.Form form = word(field.form, List.of(Feed.Form.values()));
        TerminalNode scale = field.NUMBER_LITERAL();
        boolean fits = form != Feed.Form.BASE64
                ? type.isDatetime() && scale == null
                : scale == null ? type.isBinary() : type.isNumeric();
        if (!fits) {
            throw Syntax.error(
                    field,
                    ErrorCode.TYPE_MISMATCH,
                    "A unit of time is for a DATE or TIMESTAMP, BASE64 for a RAW or BLOB, and BASE64 with a scale for a number");
        }
        return new Feed.Encoding(
                form, scale == null ? 0 : Syntax.integer(scale.getSymbol(), 0, SqlType.MAX_PRECISION, "A scale"));
    }

    private @Nullable String missingErrorTable(Feed.Rules rules, TableDefinition target, ObjectName feed) {
        Rights owner = binding.clearance.rightsOf(feed.schema());
        Table errors = snapshot.table(rules.errorTable())
                .filter(found -> owner.sees(Securable.of(found.definition())))
                .orElse(null);
        if (errors == null) {
            return ErrorColumn.createTable(rules.errorTable(), Encryption.coversAny(snapshot, target));
        }
        owner.require(Securable.of(errors.definition()), ObjectPrivilege.INSERT);
        ErrorColumn.requireFit(snapshot, errors.definition(), target);
        return null;
    }

    /** A pipe has its owner's privileges, so nobody else may choose what it reads and writes. */
    private ObjectName ownName(QualifiedNameContext written, String verb) {
        ObjectName name = nameOf(written);
        if (!name.schema().equals(user.user())) {
            throw Syntax.error(
                    written,
                    ErrorCode.INSUFFICIENT_PRIVILEGES,
                    "A feed or capture runs as its owner, so only %s can %s %s".formatted(name.schema(), verb, name));
        }
        return name;
    }

    private ObjectName nameOf(QualifiedNameContext written) {
        return Syntax.objectName(written, binding.schema());
    }

    private String topic(IdentifierContext written, ObjectPrivilege privilege) {
        String name = Syntax.name(written);
        Syntax.at(written.start, () -> Topic.usedBy(user, privilege, name, snapshot));
        return name;
    }

    private TableDefinition table(QualifiedNameContext written, ObjectPrivilege... privileges) {
        TableResolver resolver = new TableResolver(binding);
        TableDefinition table = resolver.table(written, resolver.seen(written, "Table"));
        for (ObjectPrivilege privilege : privileges) {
            Syntax.run(written.start, () -> binding.require(Securable.of(table), privilege));
            if (privilege == ObjectPrivilege.INSERT) {
                MaterializedView.refuseWrites(snapshot, table);
            }
        }
        return table;
    }

    private static Change create(Snapshot latest, Pipe pipe) {
        if (Pipe.all(latest).count() >= Pipe.MAX_COUNT) {
            throw new GranaryException(
                    ErrorCode.LIMIT_EXCEEDED, "A warehouse may have at most " + Pipe.MAX_COUNT + " feeds and captures");
        }
        return new ObjectChange.PutObject(pipe, false);
    }

    private static <P extends Pipe> Statement alter(
            ObjectName name, Class<P> kind, BiFunction<P, Snapshot, Pipe> change, @Nullable String needed) {
        return new PipeStatement(latest -> new ReplacePipe(change.apply(find(latest, name, kind), latest)), needed);
    }

    private static <P extends Pipe> P find(Snapshot snapshot, ObjectName name, Class<P> kind) {
        return snapshot.object(CatalogObject.Namespace.PIPE, name, kind)
                .orElseThrow(() -> new GranaryException(
                        kind == Feed.class ? ErrorCode.FEED_NOT_FOUND : ErrorCode.CAPTURE_NOT_FOUND,
                        kind.getSimpleName() + " " + name + " does not exist"));
    }

    private static Statement drop(CatalogObject object) {
        return new Statement.Define(List.of(new ObjectChange.DropObject(object.namespace(), object.name())));
    }

    private static Statement exists(@Nullable TerminalNode excused, ParserRuleContext name, String message) {
        if (excused == null) {
            throw Syntax.error(name, ErrorCode.NAME_IN_USE, message);
        }
        return NOTHING;
    }

    private static <E extends Enum<E>> E word(IdentifierContext written, List<E> choices) {
        return choices.stream()
                .filter(choice -> choice.name().equals(Syntax.name(written)))
                .findFirst()
                .orElseThrow(() -> Syntax.error(
                        written,
                        ErrorCode.SYNTAX_ERROR,
                        "Expected one of " + Joiner.on(", ").join(choices)));
    }
}
