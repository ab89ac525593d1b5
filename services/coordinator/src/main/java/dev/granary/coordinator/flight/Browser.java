package dev.granary.coordinator.flight;

import com.google.common.base.Splitter;
import com.google.protobuf.Any;
import com.google.protobuf.Message;
import dev.granary.coordinator.load.stage.DatumText;
import dev.granary.coordinator.system.DatumBatches;
import dev.granary.model.type.Datum;
import dev.granary.model.type.PhysicalType;
import dev.granary.model.type.SqlType;
import dev.granary.sql.parse.SqlParser;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.arrow.flight.FlightDescriptor;
import org.apache.arrow.flight.FlightEndpoint;
import org.apache.arrow.flight.FlightProducer.ServerStreamListener;
import org.apache.arrow.flight.Ticket;
import org.apache.arrow.flight.sql.BasicFlightSqlProducer;
import org.apache.arrow.flight.sql.SqlInfoBuilder;
import org.apache.arrow.flight.sql.impl.FlightSql.CommandGetCrossReference;
import org.apache.arrow.flight.sql.impl.FlightSql.CommandGetDbSchemas;
import org.apache.arrow.flight.sql.impl.FlightSql.CommandGetExportedKeys;
import org.apache.arrow.flight.sql.impl.FlightSql.CommandGetImportedKeys;
import org.apache.arrow.flight.sql.impl.FlightSql.CommandGetPrimaryKeys;
import org.apache.arrow.flight.sql.impl.FlightSql.CommandGetSqlInfo;
import org.apache.arrow.flight.sql.impl.FlightSql.CommandGetTables;
import org.apache.arrow.flight.sql.impl.FlightSql.CommandGetXdbcTypeInfo;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.BaseIntVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.complex.ListVector;
import org.apache.arrow.vector.complex.impl.UnionListWriter;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;

/** The schemas, tables, columns and keys that tools browse, from the dictionary as the user sees it. There are no catalogs. */
abstract class Browser extends BasicFlightSqlProducer {
    private static final String KEYS = """
            SELECT NULL, p.owner, p.table_name, pc.column_name, NULL, f.owner, f.table_name, fc.column_name, fc.position, f.constraint_name,
                   p.constraint_name, 3, DECODE(f.delete_rule, 'CASCADE', 0, 'SET NULL', 2, 3)
            FROM sys.all_constraints f
            JOIN sys.all_constraints p ON p.owner = f.r_owner AND p.constraint_name = f.r_constraint_name
            JOIN sys.all_cons_columns fc ON fc.owner = f.owner AND fc.constraint_name = f.constraint_name
            JOIN sys.all_cons_columns pc ON pc.owner = p.owner AND pc.constraint_name = p.constraint_name AND pc.position = fc.position
            WHERE p.owner = NVL(:1, p.owner) AND p.table_name = NVL(:2, p.table_name) AND f.owner = NVL(:3, f.owner) AND f.table_name = NVL(:4, f.table_name)
            ORDER BY 2, 3, 6, 7, 10, 9""";
    private static final String MATCHES = "owner LIKE :1 ESCAPE '\\' AND %s LIKE :2 ESCAPE '\\'";
    private static final String TABLES = """
            SELECT NULL, owner, object_name, MIN(object_type) FROM sys.all_objects
            WHERE object_type IN ('TABLE', 'VIEW', 'MATERIALIZED VIEW') AND %s GROUP BY owner, object_name ORDER BY 2, 3""".formatted(MATCHES.formatted("object_name"));
    private static final String COLUMNS = """
            SELECT owner, table_name, column_name, nullable, data_type || CASE WHEN data_precision IS NOT NULL THEN '(' || data_precision || ',' || data_scale || ')'
                   WHEN char_used IS NOT NULL THEN '(' || char_length || DECODE(char_used, 'C', ' CHAR') || ')' WHEN data_type = 'RAW' THEN '(' || data_length || ')' END
            FROM sys.all_tab_columns WHERE data_type <> 'UNDEFINED' AND %s ORDER BY column_id""".formatted(MATCHES.formatted("table_name"));

    final Calls calls;
    final BufferAllocator allocator;
    private final SqlInfoBuilder info = ServerInfo.describe();

    Browser(Calls calls, BufferAllocator allocator) {
        this.calls = calls;
        this.allocator = allocator;
    }

    @Override
    protected <T extends Message> List<FlightEndpoint> determineEndpoints(
            T request, FlightDescriptor descriptor, Schema schema) {
        return List.of(new FlightEndpoint(new Ticket(Any.pack(request).toByteArray())));
    }

    @Override
    public void getStreamSqlInfo(CommandGetSqlInfo command, CallContext context, ServerStreamListener listener) {
        info.send(command.getInfoList(), listener);
    }

    @Override
    public void getStreamTypeInfo(CommandGetXdbcTypeInfo command, CallContext context, ServerStreamListener listener) {
        send(Schemas.GET_TYPE_INFO_SCHEMA, listener, () -> TypeInfo.rows(command));
    }

    @Override
    public void getStreamCatalogs(CallContext context, ServerStreamListener listener) {
        send(Schemas.GET_CATALOGS_SCHEMA, listener, List::of);
    }

    @Override
    public void getStreamTableTypes(CallContext context, ServerStreamListener listener) {
        send(
                Schemas.GET_TABLE_TYPES_SCHEMA,
                listener,
                () -> Stream.of("MATERIALIZED VIEW", "TABLE", "VIEW")
                        .map(type -> List.of(Datum.of(type)))
                        .toList());
    }

    @Override
    public void getStreamSchemas(CommandGetDbSchemas command, CallContext context, ServerStreamListener listener) {
        send(
                Schemas.GET_SCHEMAS_SCHEMA,
                listener,
                () -> !command.getCatalog().isEmpty()
                        ? List.of()
                        : calls.list(
                                "SELECT NULL, username FROM sys.all_users WHERE username LIKE :1 ESCAPE '\\' ORDER BY 2",
                                pattern(command.hasDbSchemaFilterPattern(), command.getDbSchemaFilterPattern())));
    }

    @Override
    public void getStreamTables(CommandGetTables command, CallContext context, ServerStreamListener listener) {
        Datum schema = pattern(command.hasDbSchemaFilterPattern(), command.getDbSchemaFilterPattern());
        Datum name = pattern(command.hasTableNameFilterPattern(), command.getTableNameFilterPattern());
        send(
                command.getIncludeSchema() ? Schemas.GET_TABLES_SCHEMA : Schemas.GET_TABLES_SCHEMA_NO_SCHEMA,
                listener,
                () -> {
                    Map<List<Datum>, List<Field>> columns = command.getIncludeSchema()
                            ? calls.list(COLUMNS, schema, name).stream()
                                    .collect(Collectors.groupingBy(
                                            row -> row.subList(0, 2),
                                            Collectors.mapping(Browser::fieldOf, Collectors.toList())))
                            : Map.of();
                    return calls.list(TABLES, schema, name).stream()
                            .filter(row -> command.getCatalog().isEmpty()
                                    && (command.getTableTypesCount() == 0
                                            || command.getTableTypesList().contains(DatumText.of(row.get(3)))))
                            .map(row -> Stream.concat(
                                            row.stream(),
                                            Stream.of(serialized(columns.getOrDefault(row.subList(1, 3), List.of()))))
                                    .toList())
                            .toList();
                });
    }

    @Override
    public void getStreamPrimaryKeys(
            CommandGetPrimaryKeys command, CallContext context, ServerStreamListener listener) {
        send(
                Schemas.GET_PRIMARY_KEYS_SCHEMA,
                listener,
                () -> calls.list("""
                SELECT NULL, owner, c.table_name, column_name, position, constraint_name FROM sys.all_constraints c JOIN sys.all_cons_columns USING (owner, constraint_name)
                WHERE constraint_type = 'P' AND owner = NVL(:1, owner) AND c.table_name = :2 ORDER BY 2, 5""", Datum.of(command.getDbSchema()), Datum.of(command.getTable())));
    }

    @Override
    public void getStreamImportedKeys(
            CommandGetImportedKeys command, CallContext context, ServerStreamListener listener) {
        sendKeys(listener, "", "", command.getDbSchema(), command.getTable());
    }

    @Override
    public void getStreamExportedKeys(
            CommandGetExportedKeys command, CallContext context, ServerStreamListener listener) {
        sendKeys(listener, command.getDbSchema(), command.getTable(), "", "");
    }

    @Override
    public void getStreamCrossReference(
            CommandGetCrossReference command, CallContext context, ServerStreamListener listener) {
        sendKeys(
                listener, command.getPkDbSchema(), command.getPkTable(), command.getFkDbSchema(), command.getFkTable());
    }

    private void sendKeys(ServerStreamListener listener, String... names) {
        send(
                Schemas.GET_CROSS_REFERENCE_SCHEMA,
                listener,
                () -> calls.list(KEYS, Stream.of(names).map(Datum::of).toArray(Datum[]::new)));
    }

    /** Values beyond the schema's fields are left out. */
    void send(Schema schema, ServerStreamListener listener, Supplier<List<List<Datum>>> source) {
        try (VectorSchemaRoot batch = VectorSchemaRoot.create(schema, allocator)) {
            List<List<Datum>> rows = source.get();
            for (int column = 0; column < schema.getFields().size(); column++) {
                FieldVector vector = batch.getVector(column);
                for (int row = 0; row < rows.size(); row++) {
                    Datum value = rows.get(row).get(column);
                    if (vector instanceof BaseIntVector whole && value instanceof Datum.Decimal number) {
                        whole.setWithPossibleTruncate(row, number.value().longValueExact());
                    } else if (vector instanceof ListVector lists && value instanceof Datum.Text words) {
                        setWords(lists, row, words.value());
                    } else {
                        DatumBatches.set(vector, PhysicalType.TEXT, row, value);
                    }
                }
            }
            batch.setRowCount(rows.size());
            listener.start(batch);
            listener.putNext();
            listener.completed();
        } catch (RuntimeException failure) {
            listener.error(Errors.of(failure));
        }
    }

    private static void setWords(ListVector lists, int row, String withCommas) {
        UnionListWriter writer = lists.getWriter();
        writer.setPosition(row);
        writer.startList();
        Splitter.on(',').split(withCommas).forEach(writer::writeVarChar);
        writer.endList();
    }

    private static Field fieldOf(List<Datum> row) {
        SqlType type = SqlParser.dataType(String.valueOf(DatumText.of(row.get(4))));
        String name = String.valueOf(DatumText.of(row.get(2)));
        return Fields.column(
                name, type, Fields.column(name, type).getType(), row.get(3).equals(Datum.of("Y")));
    }

    private static Datum serialized(List<Field> fields) {
        return new Datum.Bytes(HexFormat.of().formatHex(new Schema(fields).serializeAsMessage()));
    }

    private static Datum pattern(boolean given, String pattern) {
        return Datum.of(given ? pattern : "%");
    }
}
