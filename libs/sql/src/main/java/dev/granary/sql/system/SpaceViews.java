package dev.granary.sql.system;

import com.google.common.math.LongMath;
import dev.granary.model.catalog.Compression;
import dev.granary.model.catalog.Tablespace;
import dev.granary.model.catalog.Tablespace.DataFile;
import dev.granary.model.catalog.Tablespaces;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/** The views of tablespaces, their files and what takes up their space. */
final class SpaceViews {
    private record Held(Tablespace tablespace, long used) {
        String name() {
            return tablespace.name().name();
        }

        Compression compression() {
            return Objects.requireNonNullElse(tablespace.compression(), Compression.BASIC);
        }

        Stream<FileOf> files() {
            return tablespace.filesHolding(used).stream().map(file -> new FileOf(this, file));
        }

        long free() {
            return files().mapToLong(row -> row.file().bytes()).reduce(0, LongMath::saturatedAdd) - used;
        }
    }

    private record FileOf(Held of, DataFile file) {}

    private SpaceViews() {}

    static List<SystemView<?>> all() {
        SystemView<Held> tablespaces = named("DBA_TABLESPACES")
                .number("BLOCK_SIZE", row -> Spelling.BLOCK_BYTES)
                .text(
                        "STATUS",
                        row -> row.tablespace().offline()
                                ? "OFFLINE"
                                : row.tablespace().readOnly() ? "READ ONLY" : "ONLINE")
                .text("CONTENTS", row -> "PERMANENT")
                .text("LOGGING", row -> "LOGGING")
                .text("EXTENT_MANAGEMENT", row -> "LOCAL")
                .text("SEGMENT_SPACE_MANAGEMENT", row -> "AUTO")
                .text("DEF_TAB_COMPRESSION", row -> Spelling.compression(row.compression()))
                .text("COMPRESS_FOR", row -> Spelling.compressFor(row.compression()))
                .flag("ENCRYPTED", row -> row.tablespace().encryption() != null, "YES", "NO");
        SystemView<Held> free = named("DBA_FREE_SPACE")
                .number("BYTES", Held::free)
                .number("BLOCKS", row -> row.free() / Spelling.BLOCK_BYTES);
        SystemView<Held> usage = named("DBA_TABLESPACE_USAGE_METRICS")
                .number("USED_SPACE", row -> Spelling.blocks(row.used()))
                .number(
                        "TABLESPACE_SIZE",
                        row -> Spelling.blocks(row.tablespace().limit()))
                .number(
                        "USED_PERCENT",
                        row -> BigDecimal.valueOf(row.used(), -2)
                                .divide(
                                        BigDecimal.valueOf(
                                                Math.max(row.tablespace().limit(), 1)),
                                        6,
                                        RoundingMode.HALF_UP));
        List<SystemView<?>> views = new ArrayList<>(SystemViews.inThreeForms(segments()));
        views.addAll(List.of(
                tablespaces,
                tablespaces.as("USER_TABLESPACES"),
                tablespaces.as("ALL_TABLESPACES"),
                free,
                free.as("USER_FREE_SPACE"),
                usage,
                files(),
                new SystemView<String>("TRANSPORT_SET_VIOLATIONS", facts -> facts.transportViolations().stream())
                        .text("VIOLATIONS", violation -> violation)));
        return views;
    }

    private static Stream<Held> held(Facts facts) {
        return Tablespaces.all(facts.snapshot())
                .map(tablespace -> new Held(
                        tablespace, facts.snapshot().space().of(tablespace.id()).bytes()));
    }

    private static SystemView<Held> named(String view) {
        return new SystemView<>(view, SpaceViews::held).text("TABLESPACE_NAME", Held::name);
    }

    private static SystemView<FileOf> files() {
        return new SystemView<FileOf>("DBA_DATA_FILES", facts -> held(facts).flatMap(Held::files))
                .text("FILE_NAME", row -> row.file().name())
                .text("TABLESPACE_NAME", row -> row.of().name())
                .number("BYTES", row -> row.file().bytes())
                .number("BLOCKS", row -> Spelling.blocks(row.file().bytes()))
                .text("STATUS", row -> "AVAILABLE")
                .flag("AUTOEXTENSIBLE", row -> row.file().maxBytes() > 0, "YES", "NO")
                .number("MAXBYTES", row -> row.file().maxBytes())
                .number("MAXBLOCKS", row -> Spelling.blocks(row.file().maxBytes()))
                .number(
                        "INCREMENT_BY",
                        row -> row.file().maxBytes() == 0
                                ? 0
                                : Math.max(Spelling.blocks(row.file().nextBytes()), 1))
                .number("USER_BYTES", row -> row.file().bytes())
                .flag("ONLINE_STATUS", row -> row.of().tablespace().offline(), "OFFLINE", "ONLINE");
    }

    /** As in Oracle, a table or partition has no segment until it has had a row. */
    private static SystemView<Part> segments() {
        return new SystemView<Part>(
                        "SEGMENTS",
                        facts -> facts.tables()
                                .flatMap(table -> Part.partitionsOf(facts, table))
                                .flatMap(Part::leaves)
                                .filter(part -> !part.table()
                                        .leaf(part.firstLeaf().leafId())
                                        .segments()
                                        .isEmpty()))
                .named("OWNER", "SEGMENT_NAME", Part::tableName)
                .text("PARTITION_NAME", Part::name)
                .text("SEGMENT_TYPE", part -> ("TABLE " + part.kind()).strip())
                .text("TABLESPACE_NAME", Part::tablespace)
                .number("BYTES", part -> part.facts().sized(part.table(), () -> Part.bytes(part.segments())))
                .number("BLOCKS", Part::blocks)
                .number(
                        "EXTENTS",
                        part -> part.facts()
                                .sized(part.table(), () -> part.segments().count()))
                .text(
                        "CELL_FLASH_CACHE",
                        part -> part.table().definition().flashCache().name());
    }
}
