import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.*;
import java.nio.file.*;
import java.util.*;
import java.util.zip.GZIPInputStream;
import org.apache.lucene.analysis.Analyzer;
import org.apache.lucene.analysis.core.WhitespaceAnalyzer;
import org.apache.lucene.analysis.en.EnglishAnalyzer;
import org.apache.lucene.document.*;
import org.apache.lucene.index.*;
import org.apache.lucene.search.*;
import org.apache.lucene.search.similarities.BM25Similarity;
import org.apache.lucene.store.FSDirectory;
import org.apache.lucene.util.QueryBuilder;

/**
 * Lucene as a benchmark peer, driven by lucene.py. It answers each line of standard input with one of JSON, and
 * takes its own times. A request is a JSON array: the name of a method below, and then its arguments.
 */
public class LucenePeer {
    static final BM25Similarity BM25 = new BM25Similarity(1.5f, 0.75f);
    static final ObjectMapper JSON = new ObjectMapper();

    final QueryBuilder english = new QueryBuilder(new EnglishAnalyzer());
    IndexSearcher searcher;

    public static void main(String[] args) throws IOException {
        var peer = new LucenePeer();
        var requests = new BufferedReader(new InputStreamReader(System.in, UTF_8));
        for (String line; (line = requests.readLine()) != null; ) {
            var request = JSON.readTree(line);
            String first = request.get(1).asText();
            Object answer = switch (request.get(0).asText()) {
                case "indexTokens" -> indexTokens(Path.of(first), Path.of(request.get(2).asText()));
                case "indexText" -> indexText(Path.of(first), Path.of(request.get(2).asText()));
                case "open" -> peer.open(Path.of(first));
                case "fetch" -> peer.fetch(first);
                case "time" -> peer.time(JSON.treeToValue(request.get(1), Batch.class));
                case "answers" -> peer.answers(JSON.treeToValue(request.get(1), Batch.class));
                default -> throw new IllegalArgumentException("Unknown request: " + line);
            };
            System.out.println(JSON.writeValueAsString(answer));
        }
    }

    /** One segment with positions, from a passage's tokens a line. This merge policy keeps a passage's row as its id. */
    static int indexTokens(Path index, Path tokens) throws IOException {
        var config = config(new WhitespaceAnalyzer()).setMergePolicy(new LogDocMergePolicy());
        try (var writer = new IndexWriter(FSDirectory.open(index), config); var lines = Files.newBufferedReader(tokens)) {
            for (String line; (line = lines.readLine()) != null; )
                writer.addDocument(List.of(new TextField("text", line, Field.Store.NO)));
            writer.forceMerge(1);
            return writer.getDocStats().numDocs;
        }
    }

    /** Stored text with positions, from gzipped JSON Lines, in the segments that the default policy leaves. */
    static int indexText(Path index, Path source) throws IOException {
        try (var writer = new IndexWriter(FSDirectory.open(index), config(new EnglishAnalyzer()));
                var records = JSON.readerFor(Passage.class)
                        .<Passage>readValues(new GZIPInputStream(Files.newInputStream(source), 1 << 16))) {
            while (records.hasNext()) {
                Passage passage = records.next();
                writer.addDocument(List.of(
                        new StringField("_id", passage._id(), Field.Store.YES),
                        new TextField("text", passage.text(), Field.Store.YES)));
            }
            return writer.getDocStats().numDocs;
        }
    }

    static IndexWriterConfig config(Analyzer analyzer) {
        var config = new IndexWriterConfig(analyzer).setSimilarity(BM25).setRAMBufferSizeMB(1024);
        return config.setUseCompoundFile(false).setMergeScheduler(new SerialMergeScheduler());
    }

    /** Closes the index that was open, and returns the number of documents in this one. */
    int open(Path index) throws IOException {
        if (searcher != null) searcher.getIndexReader().close();
        searcher = new IndexSearcher(DirectoryReader.open(FSDirectory.open(index)));
        searcher.setSimilarity(BM25);
        searcher.setQueryCache(null);
        return searcher.getIndexReader().numDocs();
    }

    /** Analyses a text, and reads its ten best documents. Returns the seconds taken, and their ids. */
    List<Object> fetch(String text) throws IOException {
        long start = System.nanoTime();
        Query query = Objects.requireNonNullElse(english.createBooleanQuery("text", text), MatchNoDocsQuery.INSTANCE);
        ScoreDoc[] hits = top(query, 10);
        var stored = searcher.storedFields();
        for (ScoreDoc hit : hits) stored.prefetch(hit.doc);
        var ids = new ArrayList<String>();
        for (ScoreDoc hit : hits) ids.add(stored.document(hit.doc).get("_id"));
        return List.of((System.nanoTime() - start) / 1e9, ids);
    }

    /** The seconds that a batch takes, with its queries parsed beforehand. */
    double time(Batch batch) throws IOException {
        var queries = batch.parsed();
        var answers = new ArrayList<Object>(queries.size());
        long start = System.nanoTime();
        for (Query query : queries) answers.add(answer(batch, query));
        return (System.nanoTime() - start) / 1e9;
    }

    List<Object> answers(Batch batch) throws IOException {
        var answers = new ArrayList<Object>();
        for (Query query : batch.parsed()) answers.add(answer(batch, query));
        return answers;
    }

    Object answer(Batch batch, Query query) throws IOException {
        return batch.k() == 0 ? searcher.count(query) : top(query, batch.k());
    }

    /** Counting stops at k, so that pruning can start at once. */
    ScoreDoc[] top(Query query, int k) throws IOException {
        return searcher.search(query, new TopScoreDocCollectorManager(k, k)).scoreDocs;
    }

    public record Passage(String _id, String text) {}

    /** Queries as their tokens, all of one kind: any, all or phrase. A k of 0 counts the matches. */
    public record Batch(String kind, int k, List<String[]> queries) {
        List<Query> parsed() {
            return queries.stream().map(this::query).toList();
        }

        Query query(String[] terms) {
            if (kind.equals("phrase")) return new PhraseQuery("text", terms);
            var occur = kind.equals("all") ? BooleanClause.Occur.MUST : BooleanClause.Occur.SHOULD;
            var clauses = new BooleanQuery.Builder();
            for (String term : terms) clauses.add(new TermQuery(new Term("text", term)), occur);
            return clauses.build();
        }
    }
}
