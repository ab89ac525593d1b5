package dev.granary.protocol.codec;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.protobuf.ByteString;
import dev.granary.model.catalog.CatalogObject;
import dev.granary.model.catalog.Compression;
import dev.granary.model.catalog.FlashCachePolicy;
import dev.granary.model.catalog.Snapshot;
import dev.granary.model.catalog.Tablespace;
import dev.granary.model.catalog.User;
import dev.granary.model.catalog.ViewBuild;
import dev.granary.model.error.GranaryException;
import dev.granary.model.fragment.Fragment;
import dev.granary.model.fragment.JavaCall;
import dev.granary.model.fragment.JavaFunction;
import dev.granary.model.fragment.TableRead;
import dev.granary.model.partition.Partition;
import dev.granary.model.placement.CellInfo;
import dev.granary.model.placement.Member;
import dev.granary.model.placement.Placement;
import dev.granary.model.redo.Change;
import dev.granary.model.redo.RedoRecord;
import dev.granary.model.segment.ColumnStats;
import dev.granary.model.segment.DistinctSketch;
import dev.granary.model.segment.Segment;
import dev.granary.model.segment.StoredColumn;
import dev.granary.model.type.Datum;
import dev.granary.model.type.PhysicalType;
import java.io.IOException;
import java.io.InputStream;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class ModelCodecTest {
    private static final List<Datum> AWKWARD_VALUES = List.of(
            new Datum.Decimal(new BigDecimal("-12345678901234567890.123456789012345678")),
            new Datum.Decimal(new BigDecimal("1000")),
            new Datum.Real(Double.NaN),
            new Datum.Real(Double.POSITIVE_INFINITY),
            new Datum.Real(Double.NEGATIVE_INFINITY),
            new Datum.Real(0.1),
            new Datum.Text("\"a\"\n\0é🌾, cut: \ud83c"),
            new Datum.Moment(LocalDateTime.parse("0001-01-01T00:00")),
            new Datum.Moment(LocalDateTime.parse("9999-12-31T23:59:59.999999")),
            new Datum.Bool(true),
            new Datum.Bytes("00FF"),
            new Datum.Tuple(List.of(Datum.of(1), Datum.Marker.NULL)),
            Datum.Marker.NULL,
            Datum.Marker.MAXVALUE,
            Datum.Marker.DEFAULT);

    private static final Segment SEGMENT = new Segment(
            "ab12",
            10,
            200,
            "crc32c:01020304",
            Compression.BASIC,
            List.of(new StoredColumn(
                    1,
                    "c1",
                    new PhysicalType(PhysicalType.Kind.DECIMAL18, 2),
                    new ColumnStats(Datum.of(-5), Datum.of(100), 1, false, DistinctSketch.EMPTY))));

    private static final Path SECURED = Path.of("src/test/resources/golden/format-2/security-snapshot.json");

    static Stream<Object> storedValues() throws IOException {
        Snapshot replayed = Snapshot.EMPTY;
        for (String record : redo()) {
            replayed = replayed.apply(ModelCodec.decode(ByteString.copyFromUtf8(record), RedoRecord.class));
        }
        return Stream.of(
                new Partition("AWKWARD", 0, AWKWARD_VALUES, null),
                replayed,
                Placement.EMPTY
                        .with(new Member(new CellInfo("cell-1", "127.0.0.1:7001"), "group", Member.State.ACTIVE))
                        .withLocations(Map.of("ab12", List.of("cell-1"))));
    }

    /** Warehouses hold these bytes. If this fails, keep reading the old files, and add new ones for a new format. */
    @ParameterizedTest(name = "{index}")
    @MethodSource("storedValues")
    void matchesTheGoldenFile(Object value) throws IOException {
        String golden = golden(value.getClass().getSimpleName() + ".json");

        assertThat(ModelCodec.decode(ByteString.copyFromUtf8(golden), value.getClass()))
                .isEqualTo(value);
        assertWrittenAs(golden, value);
    }

    @Test
    void usersAndPoliciesMatchTheirGoldenSnapshot() throws IOException {
        Snapshot replayed = Snapshot.EMPTY;
        for (String record :
                Files.readAllLines(SECURED.resolveSibling("security.jsonl")).subList(0, 13)) {
            replayed = replayed.apply(ModelCodec.decode(ByteString.copyFromUtf8(record), RedoRecord.class));
        }
        String golden = Files.readString(SECURED);
        assertThat(ModelCodec.decode(ByteString.copyFromUtf8(golden), Snapshot.class))
                .isEqualTo(replayed);
        assertWrittenAs(golden, replayed);
    }

    @Test
    void redoIsWrittenAsItWasRead() throws IOException {
        for (String record : everyRedo()) {
            assertWrittenAs(record, ModelCodec.decode(ByteString.copyFromUtf8(record), RedoRecord.class));
        }
    }

    @Test
    void goldenFilesHoldEveryKindOfChangeObjectAndDatum() throws IOException {
        assertThat(String.join("\n", everyRedo()) + Files.readString(SECURED))
                .contains(Stream.of(Change.class, CatalogObject.class)
                        .flatMap(ModelModule::membersOf)
                        .filter(kind -> kind != Tablespace.class && kind != ViewBuild.class)
                        .map(kind -> "{\"" + kind.getSimpleName() + "\":")
                        .toList());
        assertThat(golden("Snapshot.json")).contains("{\"Tablespace\":", "{\"ViewBuild\":");
        assertThat(AWKWARD_VALUES)
                .<Class<?>>extracting(Object::getClass)
                .contains(Datum.class.getPermittedSubclasses());
    }

    /** What a server logged for a script that makes every kind of change. */
    private static List<String> redo() throws IOException {
        return golden("redo.jsonl").lines().toList();
    }

    /** Each later format has a log for each feature, which starts from an empty warehouse. */
    private static List<String> everyRedo() throws IOException {
        List<String> records = new ArrayList<>(redo());
        try (Stream<Path> logs = Files.walk(Path.of("src/test/resources/golden"))) {
            for (Path log : logs.filter(file -> file.toString().matches(".*format-[2-9].*\\.jsonl"))
                    .toList()) {
                records.addAll(Files.readAllLines(log));
            }
        }
        return records;
    }

    private static String golden(String name) throws IOException {
        try (InputStream file = ModelCodecTest.class.getResourceAsStream("/golden/format-1/" + name)) {
            return ByteString.readFrom(file).toStringUtf8();
        }
    }

    private static void assertWrittenAs(String golden, Object value) throws IOException {
        ObjectMapper json = new ObjectMapper();
        assertThat(json.readTree(ModelCodec.encode(value).newInput())).isEqualTo(json.readTree(golden));
    }

    @Test
    void fragmentsSurviveTheTrip() {
        TableRead read = new TableRead(
                7,
                FlashCachePolicy.KEEP,
                Map.of(1, PhysicalType.INT64),
                List.of(1),
                List.of(TableRead.SegmentFile.of(SEGMENT)),
                Set.of("cd34"));
        Fragment fragment = new Fragment(
                List.of(new Fragment.Text("SELECT * FROM "), read, new Fragment.Input(2)),
                Set.of(new JavaCall(JavaFunction.DIVIDE, List.of(PhysicalType.INT32), PhysicalType.wideDecimal(18))));

        assertThat(ModelCodec.decode(ModelCodec.encode(fragment), Fragment.class))
                .isEqualTo(fragment);
    }

    @Test
    void refusesANewerFormat() {
        assertThatThrownBy(() -> ModelCodec.decode(ByteString.copyFromUtf8("{\"format\":99,\"x\":1}"), User.class))
                .isInstanceOf(GranaryException.class)
                .hasMessageContaining("newer Granary")
                .hasMessageContaining("format 99");
    }

    @Test
    void refusesARecordThatLacksAField() {
        ByteString bytes = ByteString.copyFromUtf8("{\"format\":1,\"value\":{\"name\":\"ADMIN\"}}");

        assertThatThrownBy(() -> ModelCodec.decode(bytes, User.class))
                .isInstanceOf(GranaryException.class)
                .hasMessageContaining("damaged");
    }
}
