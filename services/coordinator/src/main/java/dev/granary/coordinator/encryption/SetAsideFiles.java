package dev.granary.coordinator.encryption;

import dev.granary.coordinator.load.stage.TempFolder;
import dev.granary.engine.Engine;
import dev.granary.engine.ParquetSegments;
import dev.granary.model.catalog.KeyRing;
import dev.granary.model.encryption.DataKey;
import dev.granary.model.encryption.Seal;
import dev.granary.model.error.Cancellation;
import dev.granary.model.guard.SetAsideCommit;
import dev.granary.model.placement.Placement;
import dev.granary.protocol.cell.SegmentFiles;
import dev.granary.protocol.encryption.AesKey;
import dev.granary.protocol.encryption.KeyFile;
import dev.granary.protocol.encryption.OpenKeys;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;

/** Fetches the files of commits that were set aside. No warehouse will read them again, so it decrypts them. */
public record SetAsideFiles(SegmentFiles cells, TempFolder folder, Engine engine, KeyFile masters) {
    /** A temporary file of plain Parquet, for the caller to delete. */
    public Path fetch(SetAsideCommit.File wanted, Placement placement, Cancellation cancellation) throws IOException {
        Path copy = folder.newFile();
        try {
            cells.read(
                    wanted.segment(),
                    placement,
                    content -> {
                        try (OutputStream out = Files.newOutputStream(copy)) {
                            content.writeTo(out);
                        }
                        return true;
                    },
                    cancellation);
            Seal seal = wanted.seal();
            if (seal != null) {
                DataKey key = wanted.key();
                OpenKeys keys = new OpenKeys(masters, () -> key == null ? KeyRing.EMPTY : new KeyRing(List.of(key)));
                decrypt(copy, keys.of(seal), cancellation);
            }
            return copy;
        } catch (IOException | RuntimeException failure) {
            TempFolder.delete(copy);
            throw failure;
        }
    }

    private void decrypt(Path file, AesKey key, Cancellation cancellation) throws IOException {
        Path clear = folder.newFile();
        try {
            ParquetSegments.exportDecrypted(engine, file, key.bytes(), clear, cancellation);
            Files.move(clear, file, StandardCopyOption.REPLACE_EXISTING);
        } finally {
            TempFolder.delete(clear);
        }
    }
}
