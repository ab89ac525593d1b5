package dev.granary.e2e.transport;

import static dev.granary.e2e.transport.Site.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;

import dev.granary.bench.engine.DuckDbProcess;
import dev.granary.e2e.Apps;
import dev.granary.e2e.SharedServers;
import dev.granary.model.error.ErrorCode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

@ExtendWith(SharedServers.Resolver.class)
class TablespaceTransportTest {
    private static final Path RESOURCES = Path.of("src/test/resources/dev/granary/e2e/transport");
    private static final String SALES =
            "SELECT id, shop, TO_CHAR(sold_on, 'YYYY-MM-DD HH24'), price, unit FROM tr_sales ORDER BY id";
    private static final List<String> SOLD = List.of(
            "1 | 1 | 2023-12-30 00 | 3 | kg",
            "3 | 1 | 2024-01-06 00 | 5 | kg",
            "100 | 2 | 2024-01-07 12 | 1.25 | each");
    private static final List<String> DESCRIPTIONS = List.of(
            "SELECT * FROM tr_shops ORDER BY id",
            "SELECT DBMS_METADATA.GET_DDL('TABLE', table_name) FROM user_tables WHERE INSTR(table_name, 'TR_') = 1 ORDER BY table_name",
            "SELECT DBMS_METADATA.GET_DDL('INDEX', 'TR_SALES_IX'), DBMS_METADATA.GET_DDL('SEQUENCE', 'TR_SEQ') FROM dual",
            "SELECT DBMS_METADATA.GET_DDL('TABLESPACE', 'TR_SHOP') FROM dual",
            "SELECT comments FROM user_tab_comments WHERE table_name = 'TR_SALES'",
            "SELECT last_analyzed, num_rows FROM user_tables WHERE table_name = 'TR_SALES'",
            "SELECT num_distinct FROM user_tab_columns WHERE table_name = 'TR_SALES' ORDER BY column_id");

    private Site source;
    private Site other;

    @BeforeEach
    void connect(SharedServers servers) {
        source = Site.of(servers, 1);
        other = Site.of(servers, 3);
    }

    @AfterEach
    void clear() {
        source.clear("TR_");
        other.clear("TR_");
    }

    @Test
    void everythingArrivesInAnotherWarehouseAndStillBinds() throws IOException {
        Path bundle = exportShop();
        assertThat(other.attach(bundle)).isEmpty();

        assertThat(other.rows(SALES)).isEqualTo(SOLD);
        for (String description : DESCRIPTIONS) {
            assertThat(other.rows(description)).isNotEmpty().isEqualTo(source.rows(description));
        }
        String insert = "INSERT INTO tr_sales (shop, sold_on, price) VALUES (%d, DATE '2024-03-01', %d)";
        assertRefused(ErrorCode.TABLESPACE_READ_ONLY, "TR_SHOP", () -> other.run(insert.formatted(1, 1)));
        other.run("ALTER TABLESPACE tr_shop READ WRITE");
        assertRefused(ErrorCode.PARENT_KEY_NOT_FOUND, "TR_SALES_FK", () -> other.run(insert.formatted(9, 1)));
        assertRefused(ErrorCode.CHECK_VIOLATED, "TR_SALES_CK", () -> other.run(insert.formatted(1, 0)));
        other.run(insert.formatted(1, 7) + "; DELETE FROM tr_sales WHERE id = 3");
        assertThat(other.rows("SELECT COUNT(*), COUNT(DISTINCT id), SUM(price) FROM tr_sales"))
                .containsExactly("3 | 3 | 11.25");
        assertRefused(ErrorCode.NAME_IN_USE, "TR_", () -> other.attach(bundle));
    }

    @Test
    void encryptedRowsTravelWithTheirKeyAndStayEncrypted() {
        source.run("""
        CREATE TABLESPACE tr_safe ENCRYPTION ENCRYPT; CREATE TABLE tr_pay (n NUMBER) TABLESPACE tr_safe;
        INSERT INTO tr_pay VALUES (1), (2); DELETE FROM tr_pay WHERE n = 1; ALTER TABLESPACE tr_safe READ ONLY""");
        Path bundle = source.export("tr_safe");
        other.run("CREATE TABLESPACE tr_safe");
        assertRefused(ErrorCode.ENCRYPTION_MISMATCH, "TR_SAFE", () -> other.attach(bundle));
        other.run("DROP TABLESPACE tr_safe");
        assertThat(other.attach(bundle)).singleElement().asString().contains("master key");
        assertThat(other.rows("SELECT n, encrypted FROM tr_pay, dba_tablespaces WHERE tablespace_name = 'TR_SAFE'"))
                .containsExactly("2 | YES");
    }

    @Test
    void aRenamedCopyStandsBesideItsOriginalAndOutlivesIt() throws IOException {
        Path bundle = exportShop();
        assertRefused(ErrorCode.WOULD_OVERWRITE, "TR_SALES", () -> source.attach(bundle));
        assertRefused(ErrorCode.TABLE_NOT_FOUND, "TR_TYPO", () -> source.attach(bundle, "tr_typo:tr_x"));

        Map<String, Object> result = source.job(
                "import",
                Map.of(
                        "from", bundle.toString(),
                        "renameTables", List.of("tr_sales:tr_sales2", "tr_shops:tr_shops2", "tr_empty:tr_empty2"),
                        "renameTablespaces", List.of("tr_shop:tr_copy")));
        assertThat(Site.notesOf(result))
                .contains("Index TR_SALES_IX of ADMIN.TR_SALES2 is called TR_SALES_IX_2, as its name was in use");
        source.run("DROP TABLESPACE tr_shop INCLUDING CONTENTS; ALTER TABLESPACE tr_copy READ WRITE");
        assertThat(source.rows(SALES.replace("tr_sales", "tr_sales2"))).isEqualTo(SOLD);
        assertRefused(ErrorCode.CHILD_RECORD_FOUND, "TR_SALES_FK_2", () -> source.run("DELETE FROM tr_shops2"));

        source.attach(bundle);
        assertThat(source.rows(SALES)).isEqualTo(SOLD);
    }

    @Test
    void exportRefusesWhatCouldChangeOrWouldNotStandAlone() throws IOException {
        source.run("""
                CREATE TABLESPACE tr_part; CREATE TABLE tr_parent (id NUMBER PRIMARY KEY); INSERT INTO tr_parent VALUES (1);
                CREATE TABLE tr_child (id NUMBER CONSTRAINT tr_fk REFERENCES tr_parent) TABLESPACE tr_part;
                INSERT INTO tr_child VALUES (1)""");
        assertRefused(ErrorCode.TABLESPACE_NOT_READ_ONLY, "TR_PART", () -> source.export("tr_part"));
        source.run("ALTER TABLESPACE tr_part READ ONLY");
        assertRefused(ErrorCode.NOT_SELF_CONTAINED, "ORA-39906: Constraint TR_FK", () -> source.export("tr_part"));

        Path bundle = Files.createDirectories(Site.newPlace());
        Map<String, ?> export =
                Map.of("tablespaces", List.of("tr_part"), "to", bundle.toString(), "skipConstraints", true);
        Path stranger = Files.writeString(bundle.resolve("notes.txt"), "mine");
        assertRefused(ErrorCode.FILE_EXISTS, "other files", () -> source.job("export", export));
        Files.delete(stranger);
        source.job("export", export);
        assertRefused(ErrorCode.FILE_EXISTS, "another bundle", () -> source.job("export", export));
        assertThat(other.attach(bundle)).singleElement().asString().startsWith("Foreign key TR_FK of ADMIN.TR_CHILD");
        assertThat(other.rows("SELECT * FROM tr_child")).containsExactly("1");
    }

    @Test
    void aBundleWithAnyFileCutAlteredOrMissingIsRefusedWhole() throws IOException {
        Path bundle = copyOfGolden();
        List<Path> files = filesOf(bundle);
        assertThat(files).hasSizeGreaterThan(6);
        for (Path file : files) {
            String name = bundle.relativize(file).toString();
            if (name.equals("warehouse-id")) {
                continue;
            }
            byte[] whole = Files.readAllBytes(file);
            byte[] altered = whole.clone();
            altered[altered.length / 2] ^= 1;
            for (byte[] damaged :
                    List.of(Arrays.copyOf(whole, whole.length - 1), Arrays.copyOf(whole, whole.length + 1), altered)) {
                Files.write(file, damaged);
                assertRefused(ErrorCode.INVALID_BUNDLE, name, () -> other.attach(bundle));
            }
            assertRefused(
                    ErrorCode.INVALID_BUNDLE,
                    name,
                    () -> other.job("import", Map.of("from", bundle.toString(), "dryRun", true)));
            Files.delete(file);
            assertRefused(ErrorCode.INVALID_BUNDLE, name + " is missing", () -> other.attach(bundle));
            Files.write(file, whole);
        }
        assertThat(other.job("import", Map.of("from", bundle.toString(), "dryRun", true)))
                .hasEntrySatisfying("rows", rows -> assertThat(rows).hasToString("5"));
        assertThat(other.rows("SELECT COUNT(*) FROM user_objects WHERE INSTR(object_name, 'TR_') = 1"))
                .containsExactly("0");
        assertThat(other.rows("SELECT COUNT(*) FROM user_tablespaces WHERE tablespace_name = 'TR_SHOP'"))
                .containsExactly("0");
    }

    @Test
    void aBundleOfVersionOneKeepsOpening() throws IOException {
        other.attach(copyOfGolden());
        assertThat(other.rows(SALES)).isEqualTo(SOLD);
        assertThat(other.rows("SELECT \"it's; a name\", RAWTOHEX(tag) FROM tr_shops ORDER BY id"))
                .containsExactly("Café | CAFE", "Mill | NULL");
    }

    @Test
    void plainDuckDbReadsABundleWithoutItsDeletedRows(@TempDir Path folder) throws IOException {
        Path bundle = exportShop();
        try (DuckDbProcess duckDb = new DuckDbProcess(Apps.HOME, folder.resolve("plain.duckdb"))) {
            duckDb.run("SET file_search_path = " + DuckDbProcess.literal(bundle));
            duckDb.run(Files.readString(bundle.resolve("read.sql")));
            assertThat(lines(duckDb, """
                    SELECT concat_ws(' | ', id, shop, strftime(sold_on, '%Y-%m-%d %H'), format('{:g}', price::DOUBLE), unit)
                    FROM admin.tr_sales ORDER BY id""")).isEqualTo(SOLD);
            assertThat(lines(duckDb, "SELECT \"it's; a name\" FROM admin.tr_shops ORDER BY id"))
                    .containsExactly("Café", "Mill");
            assertThat(lines(duckDb, "SELECT n FROM admin.tr_empty")).isEmpty();
            assertThat(lines(duckDb, "SELECT granaryBundle FROM read_json('manifest.json')"))
                    .containsExactly("1");
        }
    }

    private Path exportShop() throws IOException {
        source.run(Files.readString(RESOURCES.resolve("shop.sql")));
        return source.export("tr_shop");
    }

    private static Path copyOfGolden() throws IOException {
        Path golden = RESOURCES.resolve("bundle-1");
        Path copy = Site.newPlace();
        for (Path file : filesOf(golden)) {
            Path target = copy.resolve(golden.relativize(file));
            Files.createDirectories(target.getParent());
            Files.copy(file, target);
        }
        return copy;
    }

    private static List<Path> filesOf(Path folder) throws IOException {
        try (Stream<Path> all = Files.walk(folder)) {
            return all.filter(Files::isRegularFile).toList();
        }
    }

    private static List<String> lines(DuckDbProcess duckDb, String query) {
        return duckDb.run(query).answer().rows().stream()
                .map(row -> String.valueOf(row.get(0)))
                .toList();
    }
}
