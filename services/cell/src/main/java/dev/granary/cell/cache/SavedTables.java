package dev.granary.cell.cache;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import dev.granary.cell.segment.CellFolder;
import dev.granary.cell.segment.Loans;
import dev.granary.cell.segment.SegmentStore;
import dev.granary.engine.Engine;
import dev.granary.engine.NativeTable;
import dev.granary.protocol.disk.DurableFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.BinaryOperator;
import java.util.logging.Level;
import java.util.logging.Logger;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * Lets cached tables outlive the process. A file is used again only if it is exactly as its {@link Manifest} saw it, so a
 * crash while either is written loses that table's copy and nothing else. Encrypted and borrowed copies are never saved.
 */
final class SavedTables {
    private static final Logger LOG = Logger.getLogger(SavedTables.class.getName());

    /** For each cell. It bounds the time of a start; the smallest tables are the quickest to fill again. */
    private static final int MAX_RESTORED = 200;

    private static final Pattern NAME = Pattern.compile("cache_[0-9a-f]+");

    /** A table from before the last start. */
    record Restored(CachedTable table, Manifest manifest) {}

    private record Found(String name, Manifest manifest, long bytes, FileTime saved) {}

    private SavedTables() {}

    static boolean maySave(CachedTable table) {
        return !table.layout.sealed() && table.store.equals(table.layout.loans().own()) && table.segmentCount() > 0;
    }

    /** Only the thread that changes tables may call this. */
    static void save(CachedTable table) {
        try {
            NativeTable.State state = table.copy.checkpoint();
            // A fill that was cancelled may have committed rows that the table does not know of.
            if (table.copy.countRows() == table.liveRows()) {
                Path file = NativeTable.fileOf(table.store.folder().flashCache(), table.copy.name());
                DurableFiles.sync(file);
                Manifest.of(table, state, Manifest.stampOf(file)).write(manifestOf(table));
            }
        } catch (IOException | RuntimeException failure) {
            LOG.log(Level.WARNING, "The flash cache will not keep table " + table.tableId + " over a restart", failure);
        }
    }

    /** Deletes a table's file and its manifest. */
    static void drop(CachedTable table) {
        try {
            try {
                Files.deleteIfExists(manifestOf(table));
            } finally {
                table.copy.drop();
            }
        } catch (IOException | RuntimeException failure) {
            LOG.log(Level.WARNING, "The flash cache could not drop its copy of table " + table.tableId, failure);
        }
    }

    /** Opens those of a cell's files that can be trusted and fit in some room, and deletes every other. */
    static List<Restored> restore(Engine engine, Loans loans, long room, long now) {
        CellFolder folder = loans.own().folder();
        try {
            List<Found> chosen = choose(loans.own(), room);
            deleteAllBut(folder.flashCacheManifests(), chosen, Path::resolve);
            deleteAllBut(folder.flashCache(), chosen, NativeTable::fileOf);
            return chosen.stream()
                    .flatMap(found -> open(engine, loans, found, now).stream())
                    .toList();
        } catch (IOException failure) {
            throw DurableFiles.failure("clear the flash cache of cell " + folder.cellId(), failure);
        }
    }

    /** The latest copy of each table, KEEP ones and large ones first. */
    private static List<Found> choose(SegmentStore store, long room) throws IOException {
        Map<Long, Found> latest = new HashMap<>();
        for (Path file : MoreFiles.listFiles(store.folder().flashCacheManifests())) {
            find(store, file)
                    .ifPresent(found -> latest.merge(
                            found.manifest.tableId(), found, BinaryOperator.maxBy(Comparator.comparing(Found::saved))));
        }
        List<Found> ranked = new ArrayList<>(latest.values());
        ranked.sort(
                Comparator.comparing((Found found) -> !found.manifest.keep()).thenComparingLong(found -> -found.bytes));
        List<Found> chosen = new ArrayList<>();
        long left = room;
        for (Found found : ranked) {
            if (found.bytes <= left && chosen.size() < MAX_RESTORED) {
                chosen.add(found);
                left -= found.bytes;
            }
        }
        return chosen;
    }

    private static Optional<Found> find(SegmentStore store, Path manifestFile) {
        String name = manifestFile.getFileName().toString();
        Path file = NativeTable.fileOf(store.folder().flashCache(), name);
        try {
            Manifest manifest =
                    NAME.matcher(name).matches() ? Manifest.read(manifestFile).orElse(null) : null;
            return manifest != null
                            && manifest.stamp().equals(Manifest.stampOf(file))
                            && manifest.hasItsSourcesIn(store)
                    ? Optional.of(new Found(name, manifest, Files.size(file), Files.getLastModifiedTime(manifestFile)))
                    : Optional.empty();
        } catch (IOException | RuntimeException unreadable) {
            LOG.log(Level.FINE, "The flash cache passes over " + file, unreadable);
            return Optional.empty();
        }
    }

    private static Optional<Restored> open(Engine engine, Loans loans, Found found, long now) {
        Manifest manifest = found.manifest;
        CachedTable.Layout layout = new CachedTable.Layout(manifest.arrangement(), Map.of(), loans, false);
        CachedTable table =
                new CachedTable(engine, loans.own(), manifest.tableId(), manifest.types(), layout, found.name, now);
        table.keep = manifest.keep();
        table.bytes = found.bytes;
        table.added(manifest.segments(), manifest.parquetBytes(), now - manifest.fillNanos(), now);
        table.removals.restore(manifest.removed());
        try {
            if (table.copy.reopen(manifest.copy()) && table.copy.countRows() == table.liveRows()) {
                return Optional.of(new Restored(table, manifest));
            }
        } catch (RuntimeException failure) {
            LOG.log(Level.WARNING, "The flash cache lost its copy of table " + table.tableId, failure);
        }
        drop(table);
        return Optional.empty();
    }

    private static void deleteAllBut(Path folder, List<Found> kept, BiFunction<Path, String, Path> fileOf)
            throws IOException {
        Set<Path> files =
                kept.stream().map(found -> fileOf.apply(folder, found.name)).collect(Collectors.toSet());
        for (Path file : MoreFiles.listFiles(folder)) {
            if (!files.contains(file)) {
                MoreFiles.deleteRecursively(file, RecursiveDeleteOption.ALLOW_INSECURE);
            }
        }
    }

    private static Path manifestOf(CachedTable table) {
        return table.store.folder().flashCacheManifests().resolve(table.copy.name());
    }
}
