package dev.granary.coordinator.external;

import dev.granary.coordinator.load.stage.TempFolder;
import dev.granary.model.error.Cancellation;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.Channels;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** The staging area, as one statement uses it. */
record StagedFolder(StagingArea area, String user, Cancellation cancellation) implements Folder {
    private static final int ATTEMPTS = 5;

    @Override
    public Object identity() {
        return this;
    }

    @Override
    public List<String> names() {
        return area.list(user).stream().map(file -> file.name().name()).toList();
    }

    @Override
    public boolean has(String name) {
        return area.find(user, name).isPresent();
    }

    @Override
    public InputStream open(String name) {
        return Channels.newInputStream(area.get(user, name, cancellation));
    }

    @Override
    public void write(String name, Path content, boolean replace) {
        for (int attempt = 1; ; attempt++) {
            try (InputStream bytes = Files.newInputStream(content)) {
                area.put(user, name, bytes, replace, cancellation);
                return;
            } catch (IOException failure) {
                throw TempFolder.failure(failure);
            } catch (GranaryException failure) {
                // Statements that read one table at the same time all replace its log.
                if (failure.code() != ErrorCode.CONCURRENT_CHANGE || attempt == ATTEMPTS) {
                    throw failure;
                }
            }
        }
    }

    @Override
    public void delete(String name) {
        area.delete(user, name);
    }
}
