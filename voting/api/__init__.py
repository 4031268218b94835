"""The API's routes for voting. Those of a ballot serve prompt sets and own tasks alike."""
